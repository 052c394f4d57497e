/* What the ways to sleep, to wait and to do input or output lead to. layer/watch/functions.h
 * explains the rows. */
#define CC_WAIT(name, count, limit) CC_FUNCTION(name, int32_t, CC_WORDS_##count, CC_PASS_##count)
CC_NATIVE_WAITS(CC_WAIT)
#undef CC_WAIT
