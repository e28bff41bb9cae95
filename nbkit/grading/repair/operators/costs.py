"""The costs of wrong-value patches. The search tries patches of lower cost first.

A cost is a tier, which says how likely the fault is, plus adjustments, which order similar
patches. The values were tuned on the test attempts: rounding them to the tiers loses repairs.
"""

NEAR_CERTAIN = 0.5
VERY_LIKELY = 1.0
LIKELY = 1.5
PLAUSIBLE = 2.0
POSSIBLE = 2.5
UNLIKELY = 3.0
VERY_UNLIKELY = 3.5
RARE = 4.0
VERY_RARE = 4.5
LAST_RESORT = 5.0

# Adjustments, in increasing size. `TIER_STEP` is the distance between two adjacent tiers.
TIE_BREAK = 0.1
MINOR_STEP = 0.2
TIER_STEP = 0.5
MAJOR_STEP = 1.0
