"""A user's dated list of what they know: who retires, who runs, and what else has changed."""

from hustings.files.elections.office_rows import DISTRICT
from hustings.files.reading.schema import Schema

EVENTS = Schema("The events", (DISTRICT,))
