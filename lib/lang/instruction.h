/* From a node to the instruction that computes it. */
#pragma once
#include "lang/execute_kernel.h"
#include "lang/graph.h"

/* `lanes` is 1 for values that all points share. */
static inline struct mcv_operand mcv_operand_of(const double *at, size_t length, size_t lanes)
{
    return (struct mcv_operand){at, length > 1 ? lanes : 0, lanes > 1, length};
}

/* Keeps `in`, and may change it. */
static inline struct mcv_instruction mcv_instruction_of(const struct mcv_node *node, size_t lanes,
                                                        struct mcv_operand *in, double *out)
{
    struct mcv_instruction instruction = {MCV_KERNELS(mcv_execute_kernels)->run[node->op],
                                          out,
                                          node->length,
                                          lanes,
                                          in,
                                          node->operand_count,
                                          node->detail};
    if (lanes == 1 && mcv_op_is_elementwise(node->op)) {
        instruction.lanes = node->length;
        instruction.length = 1;
        for (size_t k = 0; k < node->operand_count; k++)
            in[k].lane_step = in[k].element_step;
    }
    return instruction;
}
