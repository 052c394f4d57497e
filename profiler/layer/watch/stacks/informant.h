/* Tells the witness about a thread that brings the process down, or that is part of a hang. */
#pragma once

/* A crash or a hang shows the stack of the last call that was injected. Call this as an injection
 * strikes. It does nothing unless it is the subject that has called the layer. */
void cc_remember_injected_call(void);
/* The abort that follows is for a hang, and so describes every thread. */
void cc_remember_deadlock(void);
