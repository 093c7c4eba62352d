# Usage: ordered_irt.R. Fits the Asahi-Todai survey with emIRT's own starts and priors.
suppressMessages(library(emIRT))
data(AsahiTodai)
seconds <- system.time(
  fit <- ordIRT(AsahiTodai$dat.all, AsahiTodai$start.values, AsahiTodai$priors, .D = 1,
                .control = list(thresh = 1e-6, maxit = 500))
)[["user.self"]]
answer <- list(seconds = seconds, scores = as.vector(fit$means$x))
cat("\n", jsonlite::toJSON(answer, auto_unbox = TRUE, digits = 6), "\n", sep = "")
