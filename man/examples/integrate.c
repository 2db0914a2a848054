/* cc integrate.c $(pkg-config --cflags --libs mcvision) */
#include <mcvision.h>
#include <stdio.h>

int main(void)
{
    const char *program = "var x in -inf:inf; exp(-c * x^2); out square = x^2";
    const struct mcv_parameter parameters[] = {{"c", 1}, {NULL, 0}};
    const struct mcv_settings settings = {.parameters = parameters, .tolerance = 1e-6};
    struct mcv_answer answer;
    struct mcv_error err;

    if (mcv_integral_of(program, &settings, &answer, &err))
        fprintf(stderr, "%s\n", err.message);
    else
        printf("%.7f +- %.1g, mean square %.5f\n", answer.value, answer.error, answer.outs[0].value);
    mcv_answer_release(&answer);
    return err.status;
}
