# Time ca or networkIRT on a wide file of follows: Rscript followers.R METHOD FILE
arguments <- commandArgs(trailingOnly = TRUE)
follows <- as.matrix(read.csv(arguments[2], check.names = FALSE)[, -1]) * 1.0
if (arguments[1] == "ca") {
  run <- function() ca::ca(follows, nd = 3)
  score <- run()$colcoord[, 1]
  seconds <- median(replicate(5, system.time(run())[["elapsed"]]))
} else {
  data(ustweet, package = "emIRT")  # for the package's own starts and priors
  seconds <- system.time(capture.output(fit <- emIRT::networkIRT(
    .y = follows, .starts = ustweet$starts, .priors = ustweet$priors,
    .control = list(threads = 1, verbose = FALSE), .anchor_item = 43
  )))[["elapsed"]]
  score <- fit$means$w[, 1]
}
answer <- list(seconds = seconds, id = colnames(follows), score = unname(score))
cat(jsonlite::toJSON(answer, auto_unbox = TRUE, digits = NA), "\n")
