# Usage: Rscript wnominate.R VOTES DIMS. VOTES has id, then 1, 0 or blank for each vote.
suppressMessages(library(wnominate))
arguments <- commandArgs(trailingOnly = TRUE)
dims <- as.integer(arguments[2])
table <- read.csv(arguments[1], colClasses = c(id = "character"))
votes <- as.matrix(table[, -1])
chamber <- pscl::rollcall(votes)
busiest <- which.max(rowSums(!is.na(votes)))
invisible(capture.output(
  took <- system.time(fit <- wnominate(chamber, dims = dims, polarity = rep(busiest, dims)))
))

# In one dimension the package reports a GMP below what its own parameters give, so recompute it.
utility <- function(side) {
  distance <- 0
  for (k in seq_len(dims)) {
    column <- function(frame, stem) frame[[paste0(stem, k, "D")]]
    outcome <- column(fit$rollcalls, "midpoint") + side * column(fit$rollcalls, "spread")
    distance <- distance + (fit$weights[k] * outer(column(fit$legislators, "coord"), outcome, "-"))^2
  }
  fit$beta * exp(-distance / 2)
}
each <- plogis((2 * votes - 1) * (utility(-1) - utility(1)), log.p = TRUE)
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = 8, na = "null", list(
  seconds = took[["elapsed"]], gmp = exp(mean(each, na.rm = TRUE)), choices = sum(!is.na(each)),
  id = table$id, score = fit$legislators$coord1D
)), "\n")
