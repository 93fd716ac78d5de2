"""The figures of the four systems in `models/`, for the peers. The models say what they mean."""

# skills: for each type of call its groups, best first, and for each group its types; -1 pads.
CALL_RATES = (5.0, 7.0, 6.0)
CALL_RATE = sum(CALL_RATES)
GROUP_SIZES = (3, 5, 4, 4, 4)
GROUPS_OF_CALL = ((0, 3, -1), (1, 3, 4), (2, 4, -1))
CALLS_OF_GROUP = ((0, -1), (1, -1), (2, -1), (0, 1), (1, 2))

# teams: the patients' grades, sickest first.
PATIENT_RATE = 8.0
GRADE_SHARES = (0.1, 0.4, 0.5)
NURSES_NEEDED = (2, 1, 1)
DOCTORS_NEEDED = (1, 1, 0)
ROOMS, NURSES, DOCTORS = 10, 11, 5

# assembly
FRAME_RATE = 3.4
WELDERS, LACERS, BUILDERS = 4, 8, 4
MIN_BATCH, MAX_BATCH, BAKING_TIME = 4, 6, 1.4

# stock
ORDER_RATE = 3.4
PICKERS, LARGEST_ORDER = 4, 4
FIRST_STOCK, REORDER_POINT, LOT, LEAD_TIME = 70, 30, 40, 4.0
