# binIRT with its defaults, and one glm.fit per roll call, on a folder of reference data.
suppressMessages({library(emIRT); library(pscl)})
folder <- commandArgs(TRUE)[1]
votes <- as.matrix(read.csv(file.path(folder, "votes.csv.gz"))[, -(1:4)])
median_time <- function(job) median(replicate(3, system.time(job())[["elapsed"]]))

set.seed(1)
coded <- ifelse(is.na(votes), 0, 2 * votes - 1)
starts <- getStarts(nrow(votes), ncol(votes), 1)
priors <- makePriors(nrow(votes), ncol(votes), 1)
binirt <- function() {
  capture.output(fit <<- binIRT(list(votes = coded), starts, priors, .anchor_subject = 2))
}
binirt_seconds <- median_time(binirt)
index <- cbind(1, fit$means$x) %*% t(fit$means$beta)
log_posterior <- sum(pnorm(coded * index, log.p = TRUE)[coded != 0]) -
  sum(fit$means$x^2) / 2 - sum(fit$means$beta^2) / 50

x <- read.csv(file.path(folder, "wnominate_1d_legislators.csv"))$coord1D
logits <- function() {
  for (j in seq_len(ncol(votes))) {
    used <- !is.na(votes[, j]) & !is.na(x)
    if (length(unique(votes[used, j])) == 2) {
      suppressWarnings(glm.fit(cbind(1, x[used]), votes[used, j], family = binomial()))
    }
  }
}
cat(jsonlite::toJSON(
  list(binirt = binirt_seconds, log_posterior = log_posterior, glm = median_time(logits)),
  auto_unbox = TRUE
), "\n")
