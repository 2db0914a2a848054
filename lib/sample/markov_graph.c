/* Which states reach which: Tarjan's (1972) strongly connected components, without recursion. */
#include <stdlib.h>

#include "sample/markov.h"

struct state {
    size_t visit, lowest; /* from 1, in order of discovery; the earliest open state that it reaches */
    size_t parent, depth, next_target;
    size_t below; /* on the stack of states without a class */
    size_t root;  /* of its class, once `placed` */
    bool placed;

    /* For a root. */
    bool leaks;
    size_t period, number;
};

static size_t gcd(size_t a, size_t b)
{
    while (b) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void explore(const struct mcv_markov *chain, struct state *states, size_t start, size_t *visits)
{
    size_t top = start;
    ++*visits;
    states[start] = (struct state){*visits, *visits, SIZE_MAX};
    for (size_t at = start; at != SIZE_MAX;) {
        struct state *state = &states[at];
        const double *row = chain->matrix + at * chain->stride;
        size_t to = state->next_target;
        for (; to < chain->size && (row[to] == 0 || states[to].visit); to++)
            if (row[to] > 0 && !states[to].placed)
                state->lowest = MCV_MIN(state->lowest, states[to].lowest);
        state->next_target = to; /* looked at again on the way back, for its `lowest` */
        if (to < chain->size) {
            ++*visits;
            states[to] = (struct state){*visits, *visits, at, state->depth + 1, .below = top};
            at = top = to;
            continue;
        }
        for (; state->lowest == state->visit && !state->placed; top = states[top].below)
            states[top].placed = true, states[top].root = at;
        at = state->parent;
    }
}

/* Within a class, the period divides each move's departure from the depths of the search. */
static void inspect_moves(const struct mcv_markov *chain, struct state *states, size_t from)
{
    struct state *root = &states[states[from].root];
    for (size_t to = 0; to < chain->size; to++) {
        if (chain->matrix[from * chain->stride + to] == 0)
            continue;
        if (states[to].root != states[from].root)
            root->leaks = true;
        else if (root->period != 1)
            root->period = gcd(root->period, labs((long)states[from].depth + 1 - (long)states[to].depth));
    }
}

int mcv_markov_classify(const struct mcv_markov *chain, struct mcv_markov_classes *classes, struct mcv_error *err)
{
    *classes = (struct mcv_markov_classes){mcv_alloc(chain->size, sizeof(size_t), err), .period = 1};
    struct state *states = classes->of_state ? mcv_alloc(chain->size, sizeof *states, err) : NULL;
    if (!states)
        return -1;
    for (size_t i = 0, visits = 0; i < chain->size; i++)
        if (!states[i].visit)
            explore(chain, states, i, &visits);
    for (size_t i = 0; i < chain->size; i++)
        inspect_moves(chain, states, i);
    for (size_t i = 0; i < chain->size; i++)
        if (states[i].root == i && !states[i].leaks) {
            states[i].number = classes->closed_count++;
            classes->period *= states[i].period / gcd(classes->period, states[i].period);
        }
    classes->count = classes->closed_count;
    for (size_t i = 0; i < chain->size; i++)
        if (states[i].root == i && states[i].leaks)
            states[i].number = classes->count++;
    for (size_t i = 0; i < chain->size; i++)
        classes->of_state[i] = states[states[i].root].number;
    free(states);
    return 0;
}
