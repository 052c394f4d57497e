"""Short names for frames, from what the demanglers of LLVM and binutils print."""

import pytest

from corcheck.model.finding import Frame
from corcheck.model.names import shortened
from corcheck.reports import stack_text

SET = "std::set<unsigned int, std::less<unsigned int>, std::allocator<unsigned int> >"
CXX = {
    "on_Initialize": "on_Initialize",
    "helper.part.0": "helper.part.0",
    f"A::B::Run(unsigned long, {SET} const&) const": "A::B::Run(...)",
    f"{SET} ns::make<int, 3ul>()": "ns::make()",
    "char const* ns::Name<A<B> >::get<int>(int) &&": "ns::Name::get(...)",
    "(anonymous namespace)::name[abi:cxx11](int) [clone .cold]": "name(...)",
    "work(int) (.cold)": "work(...)",
    f"A::Run({SET})::'lambda'(int)::operator()(int) const": "A::Run::{lambda}",
    "A::Run() const::{lambda(int)#2}::operator()(int) const": "A::Run::{lambda}",
    "auto A::Run()::$_0::operator()<int>(int) const": "A::Run::{lambda}",
    "Less::operator()(A const&, A const&) const": "Less::operator()(...)",
    "bool operator< <int>(A<int>, A<int>)": "operator<(...)",
    "Log& Log::operator<<<int>(int)": "Log::operator<<(...)",
    "Ptr<IUnknown>::operator->() const": "Ptr::operator->()",
    "Ptr<IUnknown>::operator unsigned long() const": "Ptr::operator unsigned long()",
    "operator delete[](void*)": "operator delete[](...)",
    "Ptr<IUnknown>::~Ptr()": "Ptr::~Ptr()",
    "non-virtual thunk to A::Run(void (*)(int))": "A::Run(...)",
    "decltype (g({parm#1})) call<int>(int)": "call(...)",
    "operator()": "operator()",
    "emit<unsigned int>": "emit",
    "broken<(name": "broken<(name",
}
RUST = {
    "agent::on_load::h0123456789abcdef": "agent::on_load",
    "_$LT$r..P$LT$T$GT$$u20$as$u20$r..Cb$GT$::on::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef":
        "r::P::on::{{closure}}",
    "r::_$LT$impl$u20$r..Cb$u20$for$u20$r..P$GT$::on::h0123456789abcdef": "r::r::P::on",
    "<r::P<alloc::vec::Vec<u8>> as r::Cb>::on::{closure#0}": "r::P::on::{closure#0}",
    "<r::Q<usize>>::map::<fn(u8) -> u8, <r::P<u8> as r::Cb>::on::{closure#0}>": "r::Q::map",
}  # fmt: skip
NATIVE_AOT = {
    "CallTree_CallTree_Profiler__Initialize": "Profiler.Initialize",
    "CallTree_CallTree_Profiler___c___Shutdown_b__11_0": "Profiler.Shutdown.{lambda}",
    "Agent_My_Other_Type__get_Name": "Agent_My_Other_Type.get_Name",
    "Agent_Cache_1<System___Canon>__Add": "Agent_Cache_1.Add",
    "__GetGCStaticBase_CallTree_Tree": "__GetGCStaticBase_CallTree_Tree",
}


@pytest.mark.parametrize(
    ("names", "file"), [(CXX, "a.cpp"), (RUST, "a.rs"), (NATIVE_AOT, "/src/Profiler.cs")]
)
def test_names(names, file):
    assert {symbol: shortened(symbol, file) for symbol in names} == names


def test_two_underscores_alone_do_not_make_a_name_native_aots():
    assert shortened("ring__push", "ring.c") == "ring__push"


def test_a_split_function_of_one_line_is_one_frame():
    frame = Frame("a.so", 16, "on_thread", "a.c", 15)
    assert stack_text.lines([frame, frame]) == ["#0 on_thread a.c:15 (a.so+0x10)"]


def test_the_standard_library_takes_one_line_and_the_numbers_stay():
    names = ("A::On(int)", "void std::__invoke<A>(A&)", "std::function<void ()>::swap()", "main")
    stack = [Frame("a.so", 16, name) for name in names]
    assert stack_text.lines(stack) == [
        "#0 A::On(...) (a.so+0x10)",
        "#1 to #2 std::function::swap(), in the standard library",
        "#3 main (a.so+0x10)",
    ]
    assert len(stack_text.lines(stack[1:3])) == 2
