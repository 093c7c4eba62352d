from .errors import HustingsError as HustingsError
from .errors import InputError as InputError
from .errors import MissingDataError as MissingDataError
from .studies.aldrich_mckelvey import aldrich_mckelvey as aldrich_mckelvey
from .studies.allocate import allocate as allocate
from .studies.audit import audit as audit
from .studies.backtest import backtest as backtest
from .studies.bridge import bridge as bridge
from .studies.cfscore import cfscore as cfscore
from .studies.demo import demo as demo
from .studies.district_bias import district_bias as district_bias
from .studies.experts import experts as experts
from .studies.followers import followers as followers
from .studies.forecast import forecast as forecast
from .studies.irt import irt as irt
from .studies.next_house import next_house as next_house
from .studies.nominate import dwnominate as dwnominate
from .studies.nominate import nokken_poole as nokken_poole
from .studies.nominate import wnominate as wnominate
from .studies.oc import oc as oc
from .studies.polarization import polarization as polarization
from .studies.predict import predict as predict
from .studies.races import races as races
from .studies.replicate_incerti import replicate_incerti as replicate_incerti
from .studies.replicate_tausanovitch_warshaw import (
    replicate_tausanovitch_warshaw as replicate_tausanovitch_warshaw,
)
from .studies.report import report as report
from .studies.roll_calls import roll_calls as roll_calls
from .studies.saved_forecast import load_forecast as load_forecast
from .studies.spending import spending as spending
from .studies.validate import validate as validate
from .tables.forecast import Forecast as Forecast
from .tables.result import Result as Result
from .tables.scores import Scores as Scores
from .version import __version__ as __version__
