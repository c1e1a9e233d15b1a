# Twenty laws of process engineering, each with the range of its inputs.

law <- function(formula, ...) list(formula = formula[[2]], ranges = list(...))

laws <- list(
  orifice = law(
    ~ 0.61 * A * sqrt(2 * dp / rho), A = c(1e-3, 5e-3), dp = c(1e3, 5e4), rho = c(700, 1200)
  ),
  arrhenius = law(~ 2e7 * exp(-6000 / temp), temp = c(300, 380)),
  monod = law(~ 0.8 * S / (2.5 + S), S = c(0.1, 15)),
  ideal_gas = law(~ 8.314 * n * temp / V, n = c(1, 5), temp = c(250, 500), V = c(0.02, 0.1)),
  darcy = law(~ 0.02 * L / D * 998 * v^2 / 2, L = c(10, 100), D = c(0.05, 0.3), v = c(0.5, 3)),
  dittus_boelter = law(~ 0.023 * Re^0.8 * Pr^0.4, Re = c(1e4, 1e5), Pr = c(0.7, 20)),
  radiation = law(
    ~ 5.67e-8 * e * (T1^4 - T2^4), e = c(0.3, 0.95), T1 = c(500, 900), T2 = c(280, 450)
  ),
  antoine = law(~ 8.07 - 1730 / (233.4 + temp), temp = c(5, 100)),
  heat_duty = law(~ 4.18 * m * (T2 - T1), m = c(1, 10), T1 = c(10, 40), T2 = c(50, 90)),
  first_order = law(~ C0 * exp(-k * t), C0 = c(1, 5), k = c(0.1, 0.6), t = c(0, 6)),
  stirred_tank = law(~ C0 / (1 + k * tau), C0 = c(1, 5), k = c(0.1, 1), tau = c(1, 10)),
  langmuir = law(~ 3 * 0.8 * p1 / (1 + 0.8 * p1 + 1.5 * p2), p1 = c(0.1, 5), p2 = c(0.1, 3)),
  haldane = law(~ 1.2 * S / (2 + S + S^2 / 15), S = c(0.1, 30)),
  stokes = law(
    ~ 9.81 * d^2 * (rho - 1000) / (18 * mu), d = c(2e-5, 1e-4), rho = c(1500, 3000),
    mu = c(1e-3, 5e-3)
  ),
  nernst = law(~ 0.34 + 4.31e-5 * temp * log(a), temp = c(280, 360), a = c(0.001, 1)),
  ergun = law(~ 1.4 * v / d^2 + 19 * v^2 / d, v = c(0.1, 2), d = c(0.02, 0.2)),
  series_resistance = law(~ 1 / (1 / h1 + 1 / h2 + 4e-4), h1 = c(200, 3000), h2 = c(500, 5000)),
  pipe_wall = law(
    ~ 2 * pi * k * dT / log(r / 0.05), k = c(0.03, 0.2), dT = c(20, 200), r = c(0.07, 0.2)
  ),
  compression = law(~ 3.5 * 287 * temp * (ratio^0.286 - 1), temp = c(270, 330), ratio = c(1.2, 8)),
  rate_law = law(
    ~ 5e4 * exp(-4000 / temp) * A * B^2, temp = c(300, 360), A = c(0.2, 2), B = c(0.2, 2)
  )
)
