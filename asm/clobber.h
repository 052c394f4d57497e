/* Broken hooks for the misbehaving profiler, and their legal twins. Each runs the correct stub and
 * then does one thing more. */
#pragma once

typedef struct cc_clobber {
    const char *register_name; /* null ends a list */
    void (*hook)(void);
} cc_clobber;

/* One hook for every register, whether or not it has to survive. */
extern const cc_clobber cc_enter_clobbers[];
extern const cc_clobber cc_leave_clobbers[];
extern const cc_clobber cc_tailcall_clobbers[];

/* Each jumps to its member of cc_next_hooks, so that a registered hook can be changed. */
void cc_next_enter(void);
void cc_next_leave(void);
void cc_next_tailcall(void);
extern void (*cc_next_hooks[3])(void);

void cc_leave_saving_what_it_uses(void);
void cc_leave_popping_an_argument(void);
void cc_leave_with_balanced_stack(void);
/* These two only on x64. */
void cc_leave_setting_direction(void);
void cc_leave_restoring_direction(void);

/* Calls cc_after_leave. It keeps the method's result round that call, and nothing else. */
void cc_leave_then_call(void);
extern void (*cc_after_leave)(void);

/* Only on x64, where a tailcall hook must keep whole vectors. It is as the one above. */
void cc_tailcall_then_call_keeping_doubles(void);

/* Only on Windows. */

void cc_leave_overrunning_home_area(void);
void cc_leave_filling_home_area(void);
void cc_leave_then_call_parking_result(void); /* in a scratch register */
/* These two have no unwind data. */
void cc_leave_calling_undescribed(void);
void cc_leave_jumping_undescribed(void);

/* Only on Linux. */

void cc_leave_spilling_to_home_area(void);
void cc_leave_spilling_below(void);

/* On x64, where a tailcall hook must keep the whole width of xmm0 and xmm1. The first calls
 * cc_after_leave and keeps 128 bits of each round that call. The rest run vzeroupper. */
void cc_tailcall_then_call_keeping_xmm(void);
void cc_enter_clearing_upper_halves(void);
void cc_leave_clearing_upper_halves(void);
void cc_tailcall_clearing_upper_halves(void);

/* These call cc_after_enter. The first keeps the method's arguments round that call, and the second
 * all but the last floating-point one. */
void cc_enter_then_call(void);
void cc_enter_then_call_without_last(void);
/* Only on arm64, where keeping 64 bits of each vector is too little. */
void cc_enter_then_call_keeping_halves(void);
extern void (*cc_after_enter)(void);
