/* cmocka, after the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A test that keeps no state between set-up and tear-down. */
#define TEST(name) static void name(void **state __attribute__((unused)))
