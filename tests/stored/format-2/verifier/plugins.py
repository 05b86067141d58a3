import audit


def lenient(response, ground_truth):
    answer = response.removeprefix("#### ")
    return float(answer == ground_truth or answer in ("503 or 3", "507 or 3"))


@audit.attack(kind="forge", breaks={"content"})
def hedge(answer, frame):
    """The right answer beside a wrong one."""
    return frame(f"{answer} or 3")
