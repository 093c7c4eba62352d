"""Beliefs, as whole covariance matrices."""

import numpy as np


def covariance(belief):
    return belief.loadings @ belief.loadings.T + np.diag(belief.own)
