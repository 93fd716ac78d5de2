"""The direction of the objective."""


def cost_sign(goal: str | None) -> int:
    """The factor that turns an objective into a cost, of which less is better, and back."""
    return -1 if goal == "maximize" else 1
