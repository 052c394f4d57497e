/* For a test that asks for a name too long for the subject's buffer. */
#pragma once

#include "layer/core/call.h"

/* `text` and `length` are the indexes of two outputs, and `below` is the room that any name fits.
 */

/* Call it once for each request to the method, from any site, inside cc_work_begin. */
bool cc_name_may_be_too_long(const cc_call *request, int text, uint32_t below);
/* As if the real name went on. False if it is too long already. */
bool cc_lengthen_name(const cc_call *request, int text, int length, uint32_t below, HRESULT result);
