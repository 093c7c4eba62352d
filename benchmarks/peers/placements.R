# Rscript placements.R aldmck WIDE_FILE, or Rscript placements.R flat|normal LONG_FILE DRAWS
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[2], check.names = FALSE)

classical <- function() {
  placements <- as.matrix(rows) * 1.0
  run <- function() basicspace::aldmck(placements, respondent = 1, polarity = 2)
  score <- run()$stimuli
  seconds <- median(replicate(5, system.time(for (i in 1:20) run())[["elapsed"]])) / 20
  list(seconds = seconds, id = colnames(rows)[-1], score = unname(score))
}

priors <- list(
  flat = "
    for (i in 1:N) { b[i] ~ dunif(-100, 100) }
    for (j in 1:J) { raw[j] ~ dnorm(0, 1); x[j] <- (raw[j] - mean(raw)) / sd(raw)
                     tau_j[j] ~ dgamma(0.1, 0.1) }",
  normal = "
    for (i in 1:N) { b[i] ~ dnorm(0, 1) }
    for (j in 1:J) { x[j] ~ dnorm(0, spread); tau_j[j] ~ dgamma(3, 3) }
    spread ~ dgamma(0.5, 0.5)"
)

bayesian <- function(prior, draws) {
  model <- paste("model {
    for (k in 1:K) {
      z[k] ~ dnorm(a[rater[k]] + b[rater[k]] * x[id[k]], tau_i[rater[k]] * tau_j[id[k]])
    }
    for (i in 1:N) { a[i] ~ dnorm(0, 1.0E-6); tau_i[i] ~ dgamma(shape, rate) }
    shape ~ dgamma(0.1, 0.1)
    rate ~ dgamma(0.1, 0.1)", priors[[prior]], "}")
  id <- factor(rows$id)
  rater <- factor(rows$rater)
  z <- as.vector(scale(rows$placement))
  known <- list(z = z, id = as.integer(id), rater = as.integer(rater), K = length(z),
                N = nlevels(rater), J = nlevels(id))
  starts <- list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 1, b = rep(1, known$N))
  starts[[if (prior == "flat") "raw" else "x"]] <- as.vector(tapply(z, id, mean))
  chain <- rjags::jags.model(textConnection(model), known, starts, n.adapt = 500, quiet = TRUE)
  seconds <- system.time(
    kept <- rjags::coda.samples(chain, "x", draws, progress.bar = "none")
  )[["elapsed"]]
  x <- t(scale(t(kept[[1]])))
  list(seconds = seconds, id = levels(id), score = unname(colMeans(x)),
       sd = unname(apply(x, 2, sd)), ess = unname(coda::effectiveSize(x)))
}

answer <- if (arguments[1] == "aldmck") classical() else bayesian(arguments[1], as.integer(arguments[3]))
cat(jsonlite::toJSON(answer, auto_unbox = TRUE, digits = NA), "\n")
