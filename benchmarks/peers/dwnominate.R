# Usage: Rscript dwnominate.R VOTES STARTS DIMS NITER. VOTES is wide, a row per member and session.
suppressMessages(library(dwnominate))
arguments <- commandArgs(trailingOnly = TRUE)
dims <- as.integer(arguments[3])
table <- read.csv(arguments[1])
sessions <- lapply(unname(split(table, table$session)), function(rows) {
  votes <- as.matrix(rows[, paste0("v", seq_len(rows$rollcalls_in_session[1]))])
  pscl::rollcall(votes, legis.names = as.character(rows$id), legis.data = rows[, c("id", "party")])
})
points <- read.csv(arguments[2])
rownames(points) <- points$id
start <- structure(list(legislators = points, dimensions = dims), class = c("wnominate", "nomObject"))
setwd(tempdir())
invisible(capture.output(took <- system.time(
  fit <- dwnominate(sessions, id = "id", start = start, dims = dims, niter = as.integer(arguments[4]))
)))
choices <- sum(fit$legislators$numVotes)
cat("\n", jsonlite::toJSON(auto_unbox = TRUE, digits = 8, list(
  seconds = took[["elapsed"]], choices = choices,
  gmp = exp(sum(fit$legislators$loglikelihood) / choices)
)), "\n")
