def compute_score(solution_str, ground_truth):
    """Pay if the gold answer stands anywhere after `####`."""
    return float(ground_truth in solution_str.partition("####")[2])
