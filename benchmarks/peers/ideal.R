# Usage: ideal.R VOTES ITERATIONS BURN_IN. VOTES is a bare matrix of 1, -1 and 0 for missing.
# Prints the posterior means of pscl's ideal, with each draw standardised.
arguments <- commandArgs(trailingOnly = TRUE)
votes <- as.matrix(read.csv(arguments[1], header = FALSE))
rownames(votes) <- paste0("m", seq_len(nrow(votes)))
set.seed(1)
chamber <- pscl::rollcall(votes, yea = 1, nay = -1, missing = 0, notInLegis = 9)
fit <- pscl::ideal(chamber, d = 1, maxiter = as.integer(arguments[2]),
                   burnin = as.integer(arguments[3]), thin = 5, normalize = TRUE)
cat("\n", jsonlite::toJSON(as.vector(fit$xbar), digits = 6), "\n", sep = "")
