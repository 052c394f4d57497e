"""References in a new body: what the runtime does with each, and the rule that says so.

A case returns code that leaves the stack empty. It becomes a method of the type USER.
"""

from collections.abc import Callable
from dataclasses import dataclass

from editing import (
    ARRAY,
    BOOL,
    BR_S,
    BYREF,
    CALL,
    CASTCLASS,
    CLASS,
    FIELD,
    GENERIC,
    INSTANCE,
    INT32,
    INT64,
    ISINST,
    LDC_1,
    LDFLD,
    LDNULL,
    LDSFLD,
    LDSTR,
    LDTOKEN,
    LOAD,
    MODREQ,
    NEWARR,
    NEWOBJ,
    NUMBER,
    OBJECT,
    OUT,
    POP,
    STATIC,
    STRING,
    VALUETYPE,
    VAR,
    VECTOR,
    VOID,
)

ABS = [STATIC, 1, INT32, INT32]


@dataclass(frozen=True)
class Case:
    write: Callable
    outcome: str
    rule: str | None
    user: str
    alone: bool  # it changes what other cases may do


CASES = {}


def case(outcome, rule=None, user="Edited", *, alone=False):
    def register(write):
        CASES[write.__name__] = Case(write, outcome, rule, user, alone)
        return write

    return register


def missing(outcome="MissingMethodException"):
    return case(outcome, "il.missing-member")


def no_type(outcome="TypeLoadException"):
    return case(outcome, "il.missing-type")


def refused(outcome="MethodAccessException", **how):
    return case(outcome, "il.inaccessible", **how)


def fine(**how):
    return case("5", **how)


def call(method, *arguments):
    return [*arguments, CALL, method, POP]


def own_method(e, name, owner="Loaded"):
    return e.method(e.own(owner), name)


def instance_of(e, generic, *arguments):
    return e.spec([GENERIC, CLASS, generic, 1, *arguments])


def hidden(e):
    return e.own("Hidden", e.own("Loaded"))


def corelib(e, name):
    return e.reference(e.assembly("System.Private.CoreLib"), name)


def attribute(e, name, argument):
    constructor = e.member(name, ".ctor", [INSTANCE, 1, VOID, STRING])
    blob = [1, 0, len(argument), *argument.encode(), 0, 0]
    e.call("DefineCustomAttribute", 0x20000001, constructor, blob, OUT)


def internal_of_corelib(e):
    owner = corelib(e, "System.String")
    return call(e.member(owner, "GetRawStringData", [INSTANCE, 0, BYREF, 3]), *text(e))


def text(e):
    return [LDSTR, e.call("DefineUserString", "a", 1, OUT)]


@fine()
def forwarded_method(e):
    return call(e.member(e.core("System.Math"), "Abs", ABS), LDC_1)


@missing()
def misspelt_method(e):
    return call(e.member(e.core("System.Math"), "abs", ABS), LDC_1)


@missing()
def other_result(e):
    return call(e.member(e.core("System.Math"), "Abs", [STATIC, 1, INT64, INT32]), LDC_1)


@missing()
def static_as_instance(e):
    return call(e.member(e.own("Loaded"), "Open", [INSTANCE, 0, INT32]), LDNULL)


@missing()
def string_as_class(e):
    string = e.core("System.String")
    return call(e.member(string, "IsNullOrEmpty", [STATIC, 1, BOOL, CLASS, string]), LDNULL)


@fine()
def parameter_through_another_facade(e):
    kind = e.reference(e.assembly("netstandard"), "System.Type")
    return call(
        e.member(e.core("System.Type"), "GetType", [STATIC, 1, CLASS, kind, STRING]), *text(e)
    )


@missing()
def parameter_of_the_same_name(e):
    kind = e.call("DefineTypeDef", "System.Type", 1, e.core("System.Object"), 0, OUT)
    return call(
        e.member(e.core("System.Type"), "GetType", [STATIC, 1, CLASS, kind, STRING]), *text(e)
    )


@fine()
def unreachable_reference(e):
    return [BR_S, 6, *call(e.member(e.own("Loaded"), "Absent", NUMBER))]


@fine()
def inherited_method(e):
    return call(e.member(e.own("Heir"), "Open", NUMBER))


@fine()
def inherited_with_type_arguments(e):
    return call(e.member(e.own("Heir"), "Take", [STATIC, 1, INT32, VECTOR, INT32]), LDNULL)


@missing()
def inherited_with_its_own_variables(e):
    return call(e.member(e.own("Heir"), "Take", [STATIC, 1, INT32, VAR, 1]), LDNULL)


@fine()
def inherited_by_a_generic_type(e):
    lower = instance_of(e, e.own("Lower`1"), INT32)
    return call(e.member(lower, "Take", [STATIC, 1, INT32, VECTOR, VAR, 0]), LDNULL)


@missing()
def inherited_constructor(e):
    return [LDC_1, NEWOBJ, e.member(e.own("Heir"), ".ctor", [INSTANCE, 1, VOID, INT32]), POP]


@missing()
def inherited_by_a_value_type(e):
    equals = e.member(e.core("System.Int32"), "ReferenceEquals", [STATIC, 2, BOOL, OBJECT, OBJECT])
    return call(equals, LDNULL, LDNULL)


@fine()
def virtual_of_a_value_type(e):
    return [
        LDTOKEN,
        e.member(e.core("System.Collections.DictionaryEntry"), "GetHashCode", [INSTANCE, 0, INT32]),
        POP,
    ]


@missing()
def inherited_by_an_interface(e):
    owner = e.core("System.Collections.IList")
    return [LDTOKEN, e.member(owner, "get_Count", [INSTANCE, 0, INT32]), POP]


@missing()
def objects_method_on_an_interface(e):
    owner = e.core("System.Collections.IList")
    return [LDTOKEN, e.member(owner, "GetHashCode", [INSTANCE, 0, INT32]), POP]


def list_add(e, parameter):
    owner = instance_of(e, corelib(e, "System.Collections.Generic.List`1"), STRING)
    return [LDTOKEN, e.member(owner, "Add", [INSTANCE, 1, VOID, *parameter]), POP]


@fine()
def method_of_a_generic_type(e):
    return list_add(e, [VAR, 0])


@missing()
def signature_instantiated(e):
    return list_add(e, [STRING])


@fine()
def generic_method(e):
    method = e.member(e.own("Loaded"), "Generic", [0x10, 1, 0, INT32])
    return call(e.call("DefineMethodSpec", method, [0x0A, 1, STRING], OUT))


@missing()
def generic_method_as_plain(e):
    return call(e.member(e.own("Loaded"), "Generic", NUMBER))


@fine()
def field_with_its_modifier(e):
    volatile = e.core("System.Runtime.CompilerServices.IsVolatile")
    return [LDSFLD, e.member(e.own("Loaded"), "Volatile", [FIELD, MODREQ, volatile, INT32]), POP]


@missing("MissingFieldException")
def field_without_its_modifier(e):
    return [LDSFLD, e.member(e.own("Loaded"), "Volatile", [FIELD, INT32]), POP]


@missing("MissingFieldException")
def inherited_field(e):
    return [LDSFLD, e.member(e.own("Heir"), "Shared", [FIELD, INT32]), POP]


@missing("MissingFieldException")
def constant(e):
    return [LDSFLD, e.member(e.own("Loaded"), "Constant", [FIELD, INT32]), POP]


@missing("MissingFieldException")
def constant_by_definition(e):
    return [LDSFLD, e.field(e.own("Loaded"), "Constant"), POP]


@missing("InvalidProgramException")
def instance_field_as_static(e):
    return [LDSFLD, e.field(e.own("Loaded"), "Each"), POP]


@fine()
def static_field_as_instance(e):
    return [LDNULL, LDFLD, e.field(e.own("Loaded"), "Shared"), POP]


def of_array(e, name, signature):
    return [LDTOKEN, e.member(e.spec([ARRAY, INT32, 2, 0, 0]), name, signature), POP]


@fine()
def array_get(e):
    return of_array(e, "Get", [INSTANCE, 2, INT32, INT32, INT32])


@missing()
def array_get_of_another_rank(e):
    return of_array(e, "Get", [INSTANCE, 1, INT32, INT32])


@fine()
def array_constructor_with_bounds(e):
    return of_array(e, ".ctor", [INSTANCE, 4, VOID, *[INT32] * 4])


@fine()
def array_inherited(e):
    return of_array(e, "get_Length", [INSTANCE, 0, INT32])


@missing()
def array_misspelt(e):
    return of_array(e, "Length", [INSTANCE, 0, INT32])


@missing("TypeLoadException")
def parent_with_no_type_arguments(e):
    return call(e.member(e.own("Middle`2"), "Take", [STATIC, 1, INT32, VAR, 1]), LDNULL)


@missing()
def parent_left_nil(e):
    return call(e.member(0, "Open", NUMBER))


@fine()
def global_method(e):
    return call(e.new_method(0, "Global")) + call(e.member(0, "Global", NUMBER))


@refused()
def private_global_method(e):
    return call(e.new_method(0, "PrivateGlobal", flags=0x11))


@fine()
def vararg_with_extras(e):
    return [LDTOKEN, e.member(e.own("Edited"), "Variadic", [5, 2, INT32, INT32, 0x41, STRING]), POP]


@missing()
def vararg_with_another_start(e):
    return [LDTOKEN, e.member(e.own("Edited"), "Variadic", [5, 2, INT32, BOOL, 0x41, STRING]), POP]


@no_type()
def misspelt_type(e):
    return call(e.member(e.core("System.Maths"), "Abs", ABS), LDC_1)


@no_type()
def type_of_another_assembly(e):
    return [LDTOKEN, e.core("System.Console"), POP]


@no_type()
def nested_type_with_a_plus(e):
    return [LDTOKEN, e.core("System.Environment+SpecialFolder"), POP]


@fine()
def nested_type(e):
    return [LDTOKEN, e.reference(e.core("System.Environment"), "SpecialFolder"), POP]


@no_type()
def generic_type_without_its_arity(e):
    return [
        LDTOKEN,
        instance_of(e, e.core("System.Action`1"), CLASS, e.core("System.Comparison")),
        POP,
    ]


@no_type()
def scope_left_nil(e):
    return [LDTOKEN, e.reference(0, "System.Math"), POP]


@fine()
def own_type_by_reference(e):
    return [LDTOKEN, e.reference(1, "Harness.Loaded"), POP]


@no_type("BadImageFormatException")
def scope_of_another_module(e):
    return [LDTOKEN, e.reference(0x23000400, "System.Math"), POP]


@no_type()
def local_of_a_missing_class(e):
    e.local = [CLASS, e.core("System.Absent")]
    return []


@fine()
def missing_modifier(e):
    e.local = [0x20, e.core("System.Absent"), INT32]
    return []


@refused()
def private_method(e):
    return call(own_method(e, "Private"))


@refused()
def private_method_by_reference(e):
    return call(e.member(e.own("Loaded"), "Private", NUMBER))


@refused()
def pointer_to_a_private_method(e):
    return [0xFE, 0x06, own_method(e, "Private"), POP]


@fine()
def token_of_a_private_method(e):
    return [LDTOKEN, own_method(e, "Private"), POP]


@fine()
def token_of_a_private_field(e):
    return [LDTOKEN, e.field(e.own("Loaded"), "secret"), POP]


@fine()
def token_of_a_private_type(e):
    return [LDTOKEN, hidden(e), POP]


@refused("FieldAccessException")
def private_field(e):
    return [LDSFLD, e.field(e.own("Loaded"), "secret"), POP]


@fine()
def own_private_field(e):
    return [LDSFLD, e.field(e.own("Edited"), "own"), POP]


@fine(user="Heir+Inner")
def private_of_the_enclosing_type(e):
    return call(own_method(e, "Own", "Heir"))


@fine()
def made_public(e):
    method = own_method(e, "Opened", "Heir")
    e.call("SetMethodProps", method, 0x96, 0xFFFFFFFF, 0xFFFFFFFF)
    return call(method)


@fine()
def internal_of_own_assembly(e):
    return call(own_method(e, "Internal"))


@refused()
def protected_of_a_stranger(e):
    return call(own_method(e, "Protected"))


@fine(user="Heir")
def protected_of_a_base(e):
    return call(own_method(e, "Protected")) + call(own_method(e, "PrivateProtected"))


@fine(user="Heir+Inner")
def protected_of_the_enclosing_types_base(e):
    return [
        *call(own_method(e, "Protected")),
        LDC_1,
        NEWARR,
        e.own("ForHeirs", e.own("Loaded")),
        POP,
    ]


@refused(user="Heir")
def private_of_a_base(e):
    return call(own_method(e, "Private"))


@refused()
def public_method_of_a_private_type(e):
    return call(e.method(hidden(e), "Open"))


@refused()
def private_type_argument_of_a_method(e):
    return call(
        e.call("DefineMethodSpec", own_method(e, "Generic"), [0x0A, 1, CLASS, hidden(e)], OUT)
    )


@refused()
def private_type_argument_of_a_type(e):
    owner = instance_of(e, e.own("Lower`1"), CLASS, hidden(e))
    return [NEWOBJ, e.member(owner, ".ctor", [INSTANCE, 0, VOID]), POP]


@refused()
def private_type_argument_of_a_derived_type(e):
    owner = instance_of(e, e.own("Lower`1"), CLASS, hidden(e))
    return call(e.member(owner, "Open", NUMBER))


@refused("TypeAccessException")
def array_of_a_private_type(e):
    return [LDC_1, NEWARR, hidden(e), POP]


@refused("TypeAccessException")
def cast_to_a_private_type(e):
    return [LDNULL, CASTCLASS, hidden(e), POP]


@refused("TypeAccessException")
def test_for_an_array_of_a_private_type(e):
    return [LDNULL, ISINST, e.spec([VECTOR, CLASS, hidden(e)]), POP]


@refused("TypeAccessException")
def box_of_a_private_type(e):
    value = e.own("HiddenValue", e.own("Loaded"))
    e.local = [VALUETYPE, value]
    return [0x06, 0x8C, value, POP]


@refused("TypeAccessException")
def box_of_a_private_class(e):
    return [LDNULL, 0x8C, hidden(e), POP]


@refused("TypeAccessException")
def unbox_of_a_private_type(e):
    return [LDNULL, 0x79, e.own("HiddenValue", e.own("Loaded")), POP]


@refused("FieldAccessException")
def field_with_a_private_type_argument(e):
    owner = e.spec([GENERIC, CLASS, e.own("Middle`2"), 2, INT32, CLASS, hidden(e)])
    return [LDSFLD, e.member(owner, "Count", [FIELD, INT32]), POP]


@refused("TypeAccessException")
def unbox_any_of_a_private_type(e):
    return [LDNULL, 0xA5, hidden(e), POP]


@fine()
def local_of_a_private_type(e):
    value = e.own("HiddenValue", e.own("Loaded"))
    e.local = [VALUETYPE, value]
    return [0x12, 0, 0xFE, 0x15, value, 0x12, 0, 0x71, value, POP, 0xFE, 0x1C, value, POP]


@refused()
def internal_of_another_assembly(e):
    return internal_of_corelib(e)


@refused("TypeAccessException")
def internal_type_of_another_assembly(e):
    return [LDC_1, NEWARR, corelib(e, "System.RuntimeType"), POP]


IGNORES = "System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute"


@fine(alone=True)
def access_checks_ignored(e):
    attribute(e, e.core(IGNORES), "system.private.corelib")
    return internal_of_corelib(e)


@refused(alone=True)
def access_checks_ignored_for_another(e):
    attribute(e, e.core(IGNORES), "System.Runtime")
    return internal_of_corelib(e)


@fine(alone=True)
def access_checks_ignored_for_itself(e):
    attribute(e, e.core(IGNORES), "Scenarios")
    return call(own_method(e, "Private"))


def befriended(e, friend):
    e.place = "load:System.Console.dll"
    attribute(e, e.core("System.Runtime.CompilerServices.InternalsVisibleToAttribute"), friend)
    e.apply()
    e.place = LOAD
    return [LDC_1, NEWARR, e.reference(e.assembly("System.Console"), "System.ConsolePal"), POP]


@fine(alone=True)
def friend(e):
    return befriended(e, "Scenarios")


@refused("TypeAccessException")
def friend_of_another_name(e):
    return befriended(e, "Scenario")
