/* The operations that work element by element: one entry each. Whoever includes this defines two macros,
 *
 *     VECTOR(ID, name, arity, traits, value, bound, derivative...)    value: of the vectors a, b, c
 *     SCALAR(ID, name, arity, traits, value, bound, derivative...)    value: of the doubles a, b, c, and rng
 *
 * The bound is of the intervals a, b, c. There is a derivative for each operand, as a formula of the language in which
 * r is the result; NULL is zero. A name that starts with _ is for the formulas in these tables alone.
 * execute_kernel.c declares the mcv_vd_libm_ functions. */
// clang-format off
VECTOR(ADD, "+", 2, MCV_WHOLE, a + b, mcv_interval_add(a, b), "1", "1")
VECTOR(SUB, "-", 2, MCV_WHOLE, a - b, mcv_interval_add(a, mcv_interval_negate(b)), "1", "-1")
VECTOR(MUL, "*", 2, MCV_WHOLE, a * b, mcv_interval_multiply(a, b), "b", "a")
VECTOR(DIV, "/", 2, 0, a / b, mcv_interval_divide(a, b), "1 / b", "-(r * (1 / b))")
VECTOR(MOD, "%", 2, MCV_WHOLE | MCV_JUMPS, modulo(a, b), mcv_interval_modulo(a, b), "1", "-floor(a / b)")
VECTOR(POW, "^", 2, 0, mcv_vd_libm_pow(a, b), mcv_interval_power(a, b), "b * a^(b - 1)", "_times(r, log(abs(a)))")
VECTOR(NEG, "(-)", 1, MCV_WHOLE, -a, mcv_interval_negate(a), "-1")
VECTOR(SQUARE, "square", 1, MCV_WHOLE, a * a, mcv_interval_multiply(mcv_interval_abs(a), mcv_interval_abs(a)), "2 * a")
/* A product in which zero beats infinity and NaN. */
VECTOR(TIMES, "_times", 2, MCV_WHOLE, keep((a != 0.0) & (b != 0.0), a * b), mcv_interval_multiply(a, b), "b", "a")
/* The same value at a greater length. */
VECTOR(SPREAD, "_spread", 1, MCV_WHOLE, a, a, "1")

VECTOR(LESS, "<", 2, MCV_TEST, truth(a < b, a, b), mcv_interval_truth(a.high < b.low, a.low >= b.high), NULL)
/* For choosing between two ways to compute one smooth function. */
VECTOR(BELOW, "_below", 2, MCV_ALWAYS_WHOLE, truth(a < b, a, b), mcv_interval_truth(a.high < b.low, a.low >= b.high), NULL)
VECTOR(AT_MOST, "<=", 2, MCV_TEST, truth(a <= b, a, b), mcv_interval_truth(a.high <= b.low, a.low > b.high), NULL)
VECTOR(EQUAL, "==", 2, MCV_TEST, truth(a == b, a, b), mcv_interval_equal(a, b), NULL)
VECTOR(NOT, "!", 1, MCV_TEST, truth(a == 0.0, a, a), mcv_interval_equal(a, MCV_SPAN(0, 0)), NULL)
VECTOR(AND, "&&", 2, MCV_TEST, keep(a != 0.0, truth(b != 0.0, a, b)),
       mcv_interval_multiply(mcv_interval_nonzero(a), mcv_interval_nonzero(b)), NULL)
VECTOR(MISSING, "_missing", 1, MCV_TEST, keep(is_nan(a), mcv_vd_all(1)), mcv_interval_truth(false, !a.invalid), NULL)
VECTOR(CHOOSE, "?", 3, MCV_WHOLE, or_nan(mcv_vd_select(a != 0.0, b, c), a, a), bound_choice(a, b, c), NULL, "a != 0", "!a")
/* a where b holds, and elsewhere a domain error whose message is the node's detail. */
VECTOR(REQUIRE, "_require", 2, MCV_WHOLE, mcv_vd_select(b > 0.0, a, mcv_vd_all(NAN)),
       ((struct mcv_interval){a.low, a.high, b.low <= 0}), "1")

VECTOR(MIN, "min", 2, MCV_WHOLE, or_nan(mcv_vd_min(a, b), a, a), MCV_SPAN(fmin(a.low, b.low), fmin(a.high, b.high)),
       "a < b", "a >= b")
VECTOR(MAX, "max", 2, MCV_WHOLE, or_nan(mcv_vd_max(a, b), a, a), MCV_SPAN(fmax(a.low, b.low), fmax(a.high, b.high)),
       "a > b", "a <= b")
VECTOR(ABS, "abs", 1, MCV_WHOLE, mcv_vd_abs(a), mcv_interval_abs(a), "sign(a)")
VECTOR(FLOOR, "floor", 1, MCV_TEST, round_down(a), MCV_SPAN(floor(a.low), floor(a.high)), NULL)
VECTOR(SQRT, "sqrt", 1, 0, mcv_vd_sqrt(a), RISES(sqrt, 0, INFINITY, 0, INFINITY), "0.5 / r")
VECTOR(CBRT, "cbrt", 1, 0, mcv_vd_libm_cbrt(a), RISES(cbrt, -INFINITY, INFINITY, -INFINITY, INFINITY), "1 / (3 * r^2)")
VECTOR(EXP, "exp", 1, 0, mcv_vd_exp(a), mcv_interval_exp(a), "r")
VECTOR(EXPM1, "expm1", 1, 0, mcv_vd_libm_expm1(a), RISES(expm1, -INFINITY, INFINITY, -1, INFINITY), "r + 1")
VECTOR(LOG, "log", 1, 0, mcv_vd_log(a), RISES(log, 0, INFINITY, -INFINITY, INFINITY), "1 / a")
VECTOR(LOG1P, "log1p", 1, 0, mcv_vd_libm_log1p(a), RISES(log1p, -1, INFINITY, -INFINITY, INFINITY), "1 / (1 + a)")
VECTOR(LOGISTIC, "logistic", 1, 0, logistic(a), bound_logistic(a), "r * (1 - r)")
VECTOR(LOGSUMEXP, "logsumexp", 2, 0, logsumexp(a, b), mcv_interval_logsumexp(a, b), "logistic(a - b)",
       "1 - logistic(a - b)")
VECTOR(SIN, "sin", 1, 0, mcv_vd_libm_sin(a), mcv_interval_wave(sin, M_PI_2, a), "cos(a)")
VECTOR(COS, "cos", 1, 0, mcv_vd_libm_cos(a), mcv_interval_wave(cos, 0, a), "-sin(a)")
VECTOR(TAN, "tan", 1, 0, mcv_vd_libm_tan(a), mcv_interval_tan(a), "1 + r^2")
VECTOR(ASIN, "asin", 1, 0, mcv_vd_libm_asin(a), RISES(asin, -1, 1, -2, 2), "1 / sqrt(1 - a^2)")
VECTOR(ACOS, "acos", 1, 0, mcv_vd_libm_acos(a), RISES(acos, -1, 1, 0, 4), "-1 / sqrt(1 - a^2)")
VECTOR(ATAN, "atan", 1, 0, mcv_vd_libm_atan(a), RISES(atan, -INFINITY, INFINITY, -2, 2), "1 / (1 + a^2)")
VECTOR(ATAN2, "atan2", 2, 0, mcv_vd_libm_atan2(a, b), mcv_interval_atan2(a, b), "b / (a^2 + b^2)", "-a / (a^2 + b^2)")
VECTOR(SINH, "sinh", 1, 0, mcv_vd_libm_sinh(a), RISES(sinh, -INFINITY, INFINITY, -INFINITY, INFINITY), "cosh(a)")
VECTOR(COSH, "cosh", 1, 0, mcv_vd_libm_cosh(a),
       mcv_interval_monotonic(cosh, mcv_interval_abs(a), MCV_ANYTHING, MCV_NOT_NEGATIVE), "sinh(a)")
VECTOR(TANH, "tanh", 1, 0, mcv_vd_libm_tanh(a), RISES(tanh, -INFINITY, INFINITY, -1, 1), "1 - r^2")
VECTOR(ASINH, "asinh", 1, 0, mcv_vd_libm_asinh(a), RISES(asinh, -INFINITY, INFINITY, -INFINITY, INFINITY),
       "1 / sqrt(a^2 + 1)")
VECTOR(ACOSH, "acosh", 1, 0, mcv_vd_libm_acosh(a), RISES(acosh, 1, INFINITY, 0, INFINITY), "1 / sqrt(a^2 - 1)")
VECTOR(ERF, "erf", 1, 0, mcv_vd_libm_erf(a), RISES(erf, -INFINITY, INFINITY, -1, 1), "2 / sqrt(pi) * exp(-a^2)")
VECTOR(ERFC, "erfc", 1, 0, mcv_vd_libm_erfc(a), RISES(erfc, -INFINITY, INFINITY, 0, 2), "-2 / sqrt(pi) * exp(-a^2)")

SCALAR(LGAMMA, "lgamma", 1, 0, mcv_lgamma(a), mcv_interval_lgamma(a), "digamma(a)")
SCALAR(DIGAMMA, "digamma", 1, 0, mcv_digamma(a), mcv_interval_digamma(a),
       "(digamma(a * 1.00001) - digamma(a * 0.99999)) / (a * 0.00002)")
SCALAR(INV_PHI, "inv_Phi", 1, 0, mcv_normal_quantile(a), RISES(mcv_normal_quantile, 0, 1, -INFINITY, INFINITY),
       "sqrt(2 * pi) * exp(r^2 / 2)")
SCALAR(LOG_BESSEL0, "_log_bessel0", 1, 0, mcv_log_bessel0(a), bound_bessel(mcv_log_bessel0, mcv_interval_abs(a)),
       "_bessel_ratio(a)")
SCALAR(BESSEL_RATIO, "_bessel_ratio", 1, 0, mcv_bessel_ratio(a), bound_bessel(mcv_bessel_ratio, a), "1 - r / a - r^2")
/* These have no closed derivative by their shapes, so those are central differences, good to about 1e-9. */
SCALAR(GAMMA_P, "gamma_p", 2, 0, mcv_gamma_p(a, b),
       mcv_interval_probability(mcv_gamma_p(a.high, b.low), mcv_gamma_p(a.low, b.high), a.low <= 0),
       "(gamma_p(a * 1.00001, b) - gamma_p(a * 0.99999, b)) / (a * 0.00002)", "exp((a - 1) * log(b) - b - lgamma(a))")
SCALAR(GAMMA_Q, "gamma_q", 2, 0, mcv_gamma_q(a, b),
       mcv_interval_probability(mcv_gamma_q(a.low, b.high), mcv_gamma_q(a.high, b.low), a.low <= 0),
       "(gamma_q(a * 1.00001, b) - gamma_q(a * 0.99999, b)) / (a * 0.00002)", "-exp((a - 1) * log(b) - b - lgamma(a))")
SCALAR(INC_BETA, "inc_beta", 3, 0, mcv_beta_p(a, b, c),
       mcv_interval_probability(mcv_beta_p(a.high, b.low, c.low), mcv_beta_p(a.low, b.high, c.high), a.low < 0 || b.low < 0),
       "(inc_beta(a * 1.00001, b, c) - inc_beta(a * 0.99999, b, c)) / (a * 0.00002)",
       "(inc_beta(a, b * 1.00001, c) - inc_beta(a, b * 0.99999, c)) / (b * 0.00002)",
       "exp((a - 1) * log(c) + (b - 1) * log1p(-c) - lbeta(a, b))")

/* Within one formula, equal calls are one draw. The second operand of _gamma tells draws apart. */
SCALAR(DRAW_GAMMA, "_gamma", 2, MCV_RANDOM, mcv_draw_gamma(rng, a), MCV_NOT_NEGATIVE, NULL)
SCALAR(DRAW_POISSON, "_poisson", 1, MCV_RANDOM | MCV_TEST, mcv_draw_poisson(rng, a), MCV_NOT_NEGATIVE, NULL)
SCALAR(DRAW_BINOMIAL, "_binomial", 2, MCV_RANDOM | MCV_TEST, mcv_draw_binomial(rng, a, b), MCV_SPAN(0, a.high), NULL)
SCALAR(DRAW_VON_MISES, "_von_mises", 1, MCV_RANDOM, mcv_draw_von_mises(rng, a), MCV_SPAN(-M_PI, M_PI), NULL)
// clang-format on
