#include "lang/explain.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

static struct mcv_traced operand_of(const struct mcv_code *code, const struct mcv_traced *user, size_t k)
{
    if (user->operands)
        return code->trace[user->operands[k]];
    const struct mcv_node *constant = user->node->operands[k];
    return (struct mcv_traced){constant, {constant->values, constant->length > 1, 0, constant->length}};
}

static double value_at(const struct mcv_traced *traced, size_t element, size_t lane)
{
    return traced->value.at[element * traced->value.element_step + lane * traced->value.lane_step];
}

/* The elements of operand k that element i of the node reads are first <= j < the result. */
static size_t elements_read(const struct mcv_code *code, const struct mcv_traced *traced, size_t k, size_t i,
                            size_t lane, size_t *first)
{
    const struct mcv_node *node = traced->node;
    size_t length = node->operands[k]->length;
    *first = 0;
    if (node->op == MCV_OP_JOIN) {
        *first = i - ((const size_t *)node->detail)[k];
        return *first < length ? *first + 1 : *first;
    }
    if ((node->op == MCV_OP_CHOOSE && k > 0) || (node->op == MCV_OP_GATHER && k == 0)) {
        struct mcv_traced picker = operand_of(code, traced, node->op == MCV_OP_GATHER);
        double pick = value_at(&picker, i, lane);
        if (node->op == MCV_OP_CHOOSE ? (pick != 0) != (k == 1) : !(pick >= 1 && pick <= (double)length))
            return 0;
        i = node->op == MCV_OP_CHOOSE ? i : (size_t)pick - 1;
    } else if (node->op == MCV_OP_SLICE) {
        i += node->offset;
    } else if (!mcv_op_is_elementwise(node->op) && node->op != MCV_OP_GATHER && node->op != MCV_OP_PIXEL) {
        return length;
    }
    *first = length > 1 ? i : 0;
    return *first + 1;
}

/* Moves to an operand that is NaN. False if none is. */
static bool descend(const struct mcv_code *code, struct mcv_traced *traced, size_t *element, size_t lane)
{
    for (size_t k = 0; k < traced->node->operand_count; k++) {
        struct mcv_traced operand = operand_of(code, traced, k);
        size_t j, end = elements_read(code, traced, k, *element, lane, &j);
        for (; j < end; j++) {
            if (isnan(value_at(&operand, j, lane))) {
                *traced = operand;
                *element = j;
                return true;
            }
        }
    }
    return false;
}

struct mcv_cause mcv_explain(const struct mcv_code *code, enum mcv_port port, size_t element, size_t lane)
{
    struct mcv_traced traced = code->trace[code->traced_ports[port]];
    for (bool deeper = true; deeper;)
        deeper = descend(code, &traced, &element, lane);
    const struct mcv_node *node = traced.node;
    struct mcv_cause cause = {node->op == MCV_OP_ROW ? MCV_CAUSE_MISSING : MCV_CAUSE_OVERFLOW, node, element};
    if (!mcv_op_is_elementwise(node->op) && node->op != MCV_OP_GATHER)
        return cause;
    struct mcv_interval in[3] = {0};
    bool finite = true;
    for (size_t k = node->op == MCV_OP_GATHER; k < node->operand_count; k++) {
        struct mcv_traced operand = operand_of(code, &traced, k);
        cause.operands[k] = value_at(&operand, element, lane);
        in[k] = MCV_SPAN(cause.operands[k], cause.operands[k]);
        finite &= isfinite(cause.operands[k]) != 0;
    }
    if (finite && (node->op == MCV_OP_GATHER || mcv_operation_bound(node->op, in[0], in[1], in[2]).invalid))
        cause.kind = MCV_CAUSE_DOMAIN;
    return cause;
}

static void describe_operation(struct mcv_text *text, const struct mcv_cause *cause)
{
    const struct mcv_node *node = cause->node;
    const double *in = cause->operands;
    if (node->op == MCV_OP_REQUIRE) {
        mcv_text_printf(text, "%s (it is %.6g)", (const char *)node->detail, in[0]);
    } else if (node->op == MCV_OP_GATHER) {
        mcv_text_printf(text, "the index %.6g is not a whole number from 1 to %zu", in[1], node->operands[0]->length);
    } else if (!mcv_op_is_elementwise(node->op) || *mcv_operations[node->op].name == '_') {
        mcv_text_string(text, "the result is not a number");
    } else if (!isalpha((unsigned char)*mcv_operations[node->op].name)) {
        mcv_text_printf(text, in[0] < 0 ? "(%.6g) %s %.6g is not defined" : "%.6g %s %.6g is not defined", in[0],
                        mcv_operations[node->op].name, in[1]);
    } else {
        mcv_text_string(text, mcv_operations[node->op].name);
        for (size_t k = 0; k < node->operand_count; k++)
            mcv_text_printf(text, "%s%.6g", k ? ", " : "(", in[k]);
        mcv_text_string(text, ") is not defined");
    }
    if (node->length > 1)
        mcv_text_printf(text, " in element %zu", cause->element + 1);
}

int mcv_fail_cause(const struct mcv_model *model, const struct mcv_cause *cause, const double *shown, size_t stride,
                   struct mcv_error *err)
{
    enum { MOST_SHOWN = 10 };
    const struct mcv_program *program = &model->program;
    if (cause->kind == MCV_CAUSE_MISSING)
        return mcv_fail(err, MCV_BAD_INPUT, "column %s: the value is missing, which is allowed only left of ~",
                        model->filtering && cause->node->offset <= MCV_ROW_DT
                            ? "of times"
                            : model->column_names[model->cells[cause->node->offset].column]);
    struct mcv_text text = {0};
    describe_operation(&text, cause);
    for (size_t i = 0; shown && cause->node->uses && i < MCV_MIN(program->value_count, MOST_SHOWN); i++)
        mcv_text_printf(&text, "%s %s=%.6g", i ? "" : ", at", program->names[i], shown[i * stride]);
    mcv_fail(err, MCV_BAD_USAGE, "%s%s", text.failed ? "the result is not a number" : text.data,
             shown && cause->node->uses && program->value_count > MOST_SHOWN ? " ..." : "");
    free(text.data);
    mcv_source_locate(&model->source, cause->node->at, err);
    return -1;
}
