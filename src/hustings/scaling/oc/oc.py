"""``hustings.oc``."""

from dataclasses import replace

from hustings.core.options import takes
from hustings.core.tables.rollcalls import pool
from hustings.data.cache.store import Store
from hustings.files.reading.own import accounted
from hustings.scaling.oc.scaling import fit_oc
from hustings.scaling.options import SpatialOptions
from hustings.scaling.roll_calls import chosen_votes
from hustings.scaling.scores import RollCallScores


@accounted
@takes(SpatialOptions)
def oc(options: SpatialOptions) -> RollCallScores:
    """Optimal Classification: the positions that make the fewest errors.

    Several sessions give one point per member. In one dimension ``rank`` is the order, and
    ``score`` is that order stretched from −1 to 1.
    """
    store = Store()
    return store.credited(
        replace(fit_oc(pool(chosen_votes(store, options)), options), unit_circle=True)
    )
