/* Signature blobs (ECMA-335 II.23.2) as text.
 *
 * Types are spelled much as in ILAsm: int32, nint, T[], T[,], T*, T&, List<A,B>, !0, !!0. Custom
 * modifiers are left out, and a token that `metadata` (which may be null) cannot name is printed
 * in hex. Each function appends to `out`. If the blob is malformed or nested too deeply, or memory
 * runs out, it returns false and leaves the text as it was. Bytes after the end of a signature are
 * ignored.
 *
 * A TypeSpec can refer to itself, so an `append_token` that calls back into these functions needs
 * a depth limit of its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "il/metadata.h"

/* "(int32, string)": the parameter list of a method signature. */
bool cc_il_print_parameters(const uint8_t *signature, size_t size, const cc_il_metadata *metadata,
                            cc_buffer *out);

/* Any standalone blob: method ("unmanaged cdecl void(int32)"), locals ("(int32, string)"), field
 * (its type), method instantiation ("<int32,string>"). */
bool cc_il_print_signature(const uint8_t *signature, size_t size, const cc_il_metadata *metadata,
                           cc_buffer *out);

/* A TypeSpec blob. */
bool cc_il_print_type(const uint8_t *signature, size_t size, const cc_il_metadata *metadata,
                      cc_buffer *out);

/* The name of `token`, or "0x0200001f" if `metadata` cannot tell. */
void cc_il_print_token(uint32_t token, const cc_il_metadata *metadata, cc_buffer *out);
