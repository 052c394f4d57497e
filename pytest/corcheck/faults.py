"""The catalogue of the misbehaving profiler's faults, each with the rule that it trips."""

from dataclasses import dataclass

from corcheck import rules


@dataclass(frozen=True)
class Fault:
    name: str
    rule: rules.Rule
    summary: str


FAULTS = {
    fault.name: fault
    for fault in (
        Fault(
            "clobber-argument-register",
            rules.APP_WRONG_RESULT,
            "The direct enter hook overwrites xmm0, or the register named by"
            " --env CORCHECK_FAULT_REGISTER=rdi|rsi|rdx|rcx|r8|r9|xmm0..xmm7.",
        ),
        Fault(
            "clobber-return-register",
            rules.APP_WRONG_RESULT,
            "The direct leave and tailcall hooks overwrite rax, or the register named by"
            " --env CORCHECK_FAULT_REGISTER=rax|rdx|xmm0|xmm1.",
        ),
        Fault(
            "invalid-il",
            rules.APP_WRONG_RESULT,
            "The rewriter leaves a stack underflow; the app gets InvalidProgramException.",
        ),
        Fault("crash-in-callback", rules.APP_CRASH, "ExceptionThrown crashes."),
        Fault("hang-in-callback", rules.APP_HANG, "ModuleUnloadStarted never returns."),
    )
}
