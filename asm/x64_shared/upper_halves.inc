/* vzeroupper, on a processor that has it. It changes the flags. */
.macro CLEAR_UPPER_HALVES
        cmpl    $16, cc_vector_bytes(%rip)
        je      .Lno_avx\@
        vzeroupper
.Lno_avx\@:
.endm
