# Usage: irt_posterior.R VOTES PEER ITERATIONS BURN_IN OUT. Writes the kept draws as doubles.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
votes <- as.matrix(table[grepl("^v[0-9]+$", names(table))])
rownames(votes) <- paste0("m", seq_len(nrow(votes)))
iterations <- as.integer(arguments[3])
burn_in <- as.integer(arguments[4])
set.seed(1)
if (arguments[2] == "ideal") {
  chamber <- pscl::rollcall(votes, yea = 1, nay = 0, missing = NA, notInLegis = 9)
  run <- function(total, discarded) {
    pscl::ideal(chamber, d = 1, maxiter = total, burnin = discarded, thin = 1)$x[, , 1]
  }
} else {
  run <- function(total, discarded) {
    MCMCpack::MCMCirt1d(votes, burnin = discarded, mcmc = total - discarded,
                        theta.constraints = list(m2 = "+"))
  }
}
invisible(loadNamespace(if (arguments[2] == "ideal") "pscl" else "MCMCpack"))
set_up <- system.time(run(4, 1))[["user.self"]]
seconds <- system.time(draws <- run(iterations, burn_in))[["user.self"]]
writeBin(as.double(t(draws)), arguments[5])
kept <- (seconds - set_up) * (iterations - burn_in) / iterations
cat("\n", jsonlite::toJSON(list(seconds = kept, members = ncol(draws)), auto_unbox = TRUE), "\n", sep = "")
