"""The layer's vtables. Each entry packs its arguments, has the rules look at them, and forwards
whatever they have become."""

from declarations import c_function, c_parameter_type, c_parameters, c_type
from layer_tables import WRAPPED, constant
from table import Method, Parameter, Table

# Too large for a slot, and of no interest to the rules.
_BY_VALUE = ("COR_PRF_EVENTPIPE_PROVIDER_CONFIG",)


def _is_by_value(parameter: Parameter) -> bool:
    return c_parameter_type(parameter) in _BY_VALUE


def _packed(method: Method, members: str) -> str:
    values = [
        "0" if _is_by_value(each) else f"(uintptr_t){each.name}" for each in method.parameters
    ]
    arguments = f".arguments = {{{', '.join(values) or 0}}}"
    return f"cc_call call = {{.activity = {constant(method)}, {members}, {arguments}}};"


def _forward(method: Method, interface: str) -> str:
    arguments = [
        each.name if _is_by_value(each) else f"({c_parameter_type(each)})call.arguments[{index}]"
        for index, each in enumerate(method.parameters)
    ]
    target = f"({interface}*)call.target"
    forward = f"({target})->vtbl->{method.name}({', '.join([target, *arguments])});"
    return forward if method.result == "void" else f"call.result = (intptr_t){forward}"


def _return(method: Method) -> list[str]:
    return [] if method.result == "void" else [f"return ({c_type(method.result)})call.result;"]


def _api_entry(method: Method, interface: str) -> list[str]:
    name = f"{interface}_{method.name}"
    return c_function(
        f"static {c_type(method.result)} {name}({c_parameters(method, interface)})",
        [
            _packed(method, ".self = self, .site = (uintptr_t)__builtin_return_address(0)"),
            "if (cc_request_begin(&call))",
            f"    {_forward(method, interface)}",
            "cc_request_end(&call);",
            *_return(method),
        ],
    )


def _callback_entry(method: Method, interface: str) -> list[str]:
    names = ", ".join(parameter.name for parameter in method.parameters)
    log = [f"CC_LOG(cc_log_{method.name}({names}));"]
    return c_function(
        f"static HRESULT on_{method.name}({c_parameters(method, interface)})",
        [
            "CC_WATCH_FOR_EXCEPTIONS();",
            _packed(method, ".self = self"),
            *([] if method.has_outputs else log),
            "if (cc_callback_begin(&call))",
            f"    {_forward(method, interface)}",
            "cc_callback_end(&call);",
            *(log if method.has_outputs else []),
            *_return(method),
        ],
    )


def forwarders(table: Table) -> list[str]:
    headers = (
        "layer/core/callback",
        "layer/core/profiler",
        "layer/core/request",
        "layer/core/wrapper",
        "log/events",
    )
    lines = [f'#include "{header}.h"' for header in headers]
    for interface in WRAPPED.values():
        methods = table.interfaces[interface].methods
        for method in methods:
            lines += _api_entry(method, interface)
        lines.append(f"static const {interface}Vtbl {interface}_vtable = {{")
        lines += [*(f"    {interface}_{method.name}," for method in methods), "};"]
    lines.append("const void *const cc_wrapper_vtables[CC_WRAPPED_COUNT] = {")
    lines += [*(f"    &{interface}_vtable," for interface in WRAPPED.values()), "};"]

    profiler = table.profiler.name
    for callback in table.callbacks:
        lines += _callback_entry(callback, profiler)
    return [
        *lines,
        f"const {profiler}Vtbl cc_layer_callbacks = {{",
        "    cc_layer_query_interface, cc_layer_add_reference, cc_layer_release,",
        *(f"    on_{callback.name}," for callback in table.callbacks),
        "};",
    ]
