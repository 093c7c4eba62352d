# Usage: unfolding.R ITERATIONS. Prints pumBayes' processor seconds for each iteration on its own
# copy of the 116th House, under the priors that made the stored run.
iterations <- as.integer(commandArgs(trailingOnly = TRUE)[1])
data(h116, package = "pumBayes")
house <- pumBayes::preprocess_rollcall(h116)
priors <- list(beta_mean = 0, beta_var = 1, alpha_mean = c(0, 0), alpha_scale = 5,
               delta_mean = c(-2, 10), delta_scale = sqrt(10))
chain <- list(num_iter = iterations, burn_in = 0, keep_iter = 10, flip_rate = 0.1)
set.seed(1)
took <- system.time(pumBayes::sample_pum_static(
  house, priors, chain, pos_leg = grep("SCALISE", rownames(house$votes))
))
cat("\n", jsonlite::toJSON(list(each = sum(took[1:2]) / iterations), auto_unbox = TRUE), "\n",
    sep = "")
