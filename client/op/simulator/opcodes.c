#include "client/op/simulator/opcodes.h"

#include "common/macros.h"
#include "common/text.h"

#include <strings.h>

/* Each name stands between spaces. Where both chips use a name, case alone tells them apart. */
static const char *const names_by_role[] = {
    [ROLE_SET_FLAG] = " SET_FLAG set_event ",
    [ROLE_WAIT_FLAG] = " WAIT_FLAG wait_event ",
    [ROLE_BARRIER] = " BAR ",
    [ROLE_PIPE_NOP] = " NOP_PIPE ",
    [ROLE_SET_MASK] = " MOVEMASK ",

    [ROLE_WRITES_FIRST] =
        (" ABS ADD ADD_IMM AND CLZ CMPN CONV DIV INSERT_XD INSERT_XD_XN LD_DDR LD_DEV "
         "LD_DEV_XD_XN_IMM12 LD_XD_XN LD_XD_XN_IMM MADD MAX MIN MOVK MOVX8_XD_IMM MOV_XD_IMM "
         "MOV_XD_SPR MOV_XD_XN MUL MUL_IMM NEG NOT OR REM SBCNT SBITSET SEL SFF SFLBITS SHL SHR "
         "SIGNEXT SQRT SUB SUB_IMM XOR ZEROEXT "
         /* These have "scalar_" in front, as has any name of that chip's scalar unit. */
         "add_imm12 insert insert_ext ld ld_ddr_imm ld_imm mod mov_xd_imme16 mov_xd_special "
         "movk_xd_imme16 movx8 mul_imm12 sub_imm12 "),
    [ROLE_WRITES_SECOND] = " ST_ATOMIC_IMM ST_DEV ",
    [ROLE_WRITES_TWO] = " LDP_XI_XJ_XN ldp ",
    [ROLE_WRITES_FOUR] = " LD4_XD_XN LD4_XD_XN_IMM ld4 ld4_imm ",

    [ROLE_MOVE_BURSTS] = " MOV_L1_TO_OUT MOV_OUT_TO_L1 MOV_OUT_TO_UB MOV_UB_TO_OUT ",
    [ROLE_MOVE_BYTES] = " MOV_SRC_TO_DST_ALIGN ",
    [ROLE_MOVE_FRACTALS] = " LOAD_2D load_out_to_l0a_2d load_out_to_l0b_2d load_out_to_l1_2d ",
    [ROLE_MOVE_IMAGE] = " LOAD_IMAGE load_out_to_l1_image ",
    [ROLE_MOVE_SPARSE_MASK] = " load_src_to_smask ",
    [ROLE_MOVE_MATRIX] = " MOV_OUT_TO_L1_MULTI_ND2NZ ",
    [ROLE_MOVE_RESULT] = " FIX_L0C_TO_DST ",

    [ROLE_VECTOR_UNARY] = (" VABS VADDS VAXPY VEXP VLN VLRELU VMAXS VMINS VMULS VNOT VREC VRELU "
                           "VRSQRT VSHL VSHR VSQRT "),
    [ROLE_VECTOR_BINARY] =
        " VADD VADDRELU VAND VDIV VMADD VMADDRELU VMAX VMIN VMLA VMUL VOR VSUB VSUBRELU ",
    [ROLE_VECTOR_REDUCE] = " VCADD VCGADD VCGMAX VCGMIN VCMAX VCMIN VCPADD ",
    [ROLE_VECTOR_SORT] = " VMS4 ",
    [ROLE_VECTOR_ONCE] = " VMOVMASK_XN vmovemask_cmp_xn ",
    [ROLE_VECTOR_OTHER] = (" LD_VAD ldvad VAADD VADDDEQRELU VADDRELUCONV VBS16 VCBD VCMP VCONV VDP "
                           "VEXTRACT VGATHER VIOU VMERGECH VMULCONV VPADDING VREDUCE VRPAC "
                           "VSCATTER VSEL VSUBRELUCONV VTRANSPOSE "),
};

static bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name);

    for (const char *at = list; at && at[1]; at = strchr(at + 1, ' '))
        if (strncasecmp(at + 1, name, length) == 0 && at[1 + length] == ' ')
            return true;
    return false;
}

enum opcode_role opcode_role(const char *name)
{
    const char *bare = name + (text_starts_with(name, "scalar_") ? strlen("scalar_") : 0);

    for (enum opcode_role role = 0; role < COUNT_OF(names_by_role); role++)
        if (is_listed(names_by_role[role], bare))
            return role;
    return ROLE_PLAIN;
}

bool opcode_waits(const char *name)
{
    return text_starts_with(name, "WAIT_") || is_listed(names_by_role[ROLE_WAIT_FLAG], name);
}

bool opcode_synchronises(const char *name)
{
    return opcode_waits(name) || is_listed(names_by_role[ROLE_SET_FLAG], name) ||
           is_listed(names_by_role[ROLE_BARRIER], name);
}
