"""The search beside pymoo, Optuna and cma, judged by exact values."""
