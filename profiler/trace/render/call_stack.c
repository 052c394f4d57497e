/* A method's async variant is what suspends and is resumed, but nothing in the runtime's API says
 * which function that is. So a first pass notes each function whose frame a suspension ended. On
 * the second, such frames end when the suspension begins, and an enter of such a function is a
 * resumption unless a function that may await it is the caller. reference/roles.c hooks them all.
 */
#include "trace/render/call_stack.h"

#include "trace/roles.h"

typedef struct open_frame {
    cc_function function;
    uint32_t shown_as;   /* a method, or CC_NO_METHOD */
    uint32_t exceptions; /* the thread's count when it began */
    uint8_t roles;
    bool is_body;    /* the frame below is its thunk's */
    bool has_body;   /* it is a thunk's, and has made its one call */
    uint8_t outcome; /* a cc_ending: how that call ended */
} open_frame;

static cc_doubts doubts;

cc_doubts cc_stack_doubts(void)
{
    return doubts;
}

size_t cc_stack_depth(const cc_call_stack *stack)
{
    return CC_COUNT(&stack->frames, open_frame);
}

/* Null for depth 0. */
static open_frame *frame_at(const cc_call_stack *stack, size_t depth)
{
    return depth ? &CC_ITEMS(&stack->frames, open_frame)[depth - 1] : NULL;
}

static open_frame *top_of(const cc_call_stack *stack)
{
    return frame_at(stack, cc_stack_depth(stack));
}

static bool is_of(const open_frame *frame, cc_function function)
{
    return frame->function.method == function.method &&
           (!(frame->roles & CC_ROLE_AWAITABLE) || frame->function.symbol == function.symbol);
}

bool cc_stack_has_on_top(const cc_call_stack *stack, cc_function function)
{
    return top_of(stack) && is_of(top_of(stack), function);
}

size_t cc_stack_find(const cc_call_stack *stack, cc_function function, size_t floor)
{
    /* So that a method without hooks costs no search. */
    size_t depth = cc_method_at(stack->methods, function.method)->open ? cc_stack_depth(stack) : 0;
    while (depth > floor && !is_of(frame_at(stack, depth), function))
        depth--;
    return depth > floor ? depth : 0;
}

static bool suspends(const cc_call_stack *stack, const open_frame *frame)
{
    return frame && frame->roles & CC_ROLE_AWAITABLE &&
           cc_map_get(&stack->methods->suspending, frame->function.symbol);
}

/* A thunk catches what its body throws, and returns when its body suspends. */
static void end_top_frame(cc_call_stack *stack, cc_ending ending)
{
    open_frame ended = *top_of(stack);
    cc_buffer_truncate(&stack->frames, stack->frames.size - sizeof ended);
    cc_method_at(stack->methods, ended.function.method)->open--;
    if (ended.is_body && ending != CC_TAIL_CALLED)
        top_of(stack)->outcome = (uint8_t)ending;
    if (ended.shown_as == CC_NO_METHOD)
        return;
    cc_frame frame = {stack->thread, ended.shown_as, --stack->shown, stack->now,
                      ending == CC_RETURNED ? (cc_ending)ended.outcome : ending};
    stack->visitor->end(stack->visitor->context, &frame);
}

void cc_stack_end_frames(cc_call_stack *stack, size_t remaining, cc_ending ending)
{
    while (cc_stack_depth(stack) > remaining)
        end_top_frame(stack, ending);
}

static void show(cc_call_stack *stack, uint32_t method)
{
    const cc_frame_visitor *visitor = stack->visitor;
    cc_frame frame = {stack->thread, method, stack->shown++, stack->now, CC_NOT_ENDED};
    if (!stack->has_shown && visitor->begin_thread)
        visitor->begin_thread(visitor->context, &frame);
    stack->has_shown = true;
    visitor->begin(visitor->context, &frame);
}

/* A body that calls its own thunk looks the same. Its frame then stands for the thunk's, and the
 * next body's is shown, so the views are right either way. */
static bool is_thunk_of(const open_frame *caller, const open_frame *callee)
{
    return caller && callee->roles & CC_ROLE_THUNKED && !caller->is_body && !caller->has_body &&
           caller->function.method == callee->function.method &&
           caller->function.symbol != callee->function.symbol;
}

static bool is_resumed(const cc_call_stack *stack, const open_frame *caller,
                       const open_frame *callee)
{
    return suspends(stack, callee) && !stack->awaits_its_tail &&
           !(caller && caller->roles & CC_ROLE_AWAITABLE);
}

void cc_stack_enter(cc_call_stack *stack, cc_function function)
{
    cc_methods *methods = stack->methods;
    open_frame frame = {function, CC_NO_METHOD, stack->exceptions,
                        .roles = cc_method_at(methods, function.method)->roles};
    if (stack->visitor && frame.roles & CC_ROLE_SUSPENDING) {
        while (suspends(stack, top_of(stack)))
            end_top_frame(stack, CC_SUSPENDED);
    }
    open_frame *caller = top_of(stack);
    frame.is_body = is_thunk_of(caller, &frame);
    if (frame.is_body)
        caller->has_body = true;
    else if (stack->visitor && !(frame.roles & CC_ROLE_HIDDEN))
        frame.shown_as = is_resumed(stack, caller, &frame)
                             ? cc_resumption_of(methods, function.method)
                             : function.method;
    stack->awaits_its_tail = false;

    cc_buffer_append(&stack->frames, &frame, sizeof frame);
    if (stack->frames.failed)
        return;
    cc_method_at(methods, function.method)->open++;
    if (frame.shown_as != CC_NO_METHOD)
        show(stack, frame.shown_as);
}

static void learn_from(cc_call_stack *stack, const open_frame *silent)
{
    cc_methods *methods = stack->methods;
    if (!(silent->roles & CC_ROLE_AWAITABLE))
        return;
    if (stack->has_suspended)
        methods->failed |= !cc_map_put(&methods->suspending, silent->function.symbol, true);
    else if (silent->exceptions == stack->exceptions)
        doubts.unexplained_end = true;
}

void cc_stack_leave(cc_call_stack *stack, size_t depth, cc_ending ending)
{
    if (cc_stack_depth(stack) > depth) {
        while (cc_stack_depth(stack) > depth) {
            if (!stack->visitor)
                learn_from(stack, top_of(stack));
            end_top_frame(stack, CC_UNWOUND);
        }
        stack->has_suspended = false;
    }
    uint8_t roles = top_of(stack)->roles;
    stack->has_suspended |= (roles & CC_ROLE_SUSPENDING) != 0;
    stack->awaits_its_tail = ending == CC_TAIL_CALLED && roles & CC_ROLE_AWAITABLE;
    end_top_frame(stack, ending);
}

/* A suspension ends the frames that are known to suspend, down to a thunk's or the dispatcher's.
 * Which of any others suspended would have been learnt only at the next leave. */
static bool has_unfinished_suspension(const cc_call_stack *stack)
{
    for (size_t depth = 1; depth < cc_stack_depth(stack); depth++) {
        const open_frame *below = frame_at(stack, depth);
        if (frame_at(stack, depth + 1)->roles & CC_ROLE_SUSPENDING &&
            below->roles & CC_ROLE_AWAITABLE && below->outcome != CC_SUSPENDED)
            return true;
    }
    return false;
}

void cc_stack_close(cc_call_stack *stack)
{
    const cc_frame_visitor *visitor = stack->visitor;
    doubts.unfinished_suspension |= visitor && has_unfinished_suspension(stack);
    cc_stack_end_frames(stack, 0, CC_NOT_ENDED);
    if (visitor && stack->has_shown && visitor->end_thread)
        visitor->end_thread(visitor->context, stack->now);
    cc_buffer_free(&stack->frames);
}
