from audit.core.helpers.cache import memoized


def test_the_least_recently_used_is_forgotten_first():
    calls = []

    def shout(text):
        calls.append(text)
        return text.upper()

    memo = memoized(shout, size=lambda text, _: len(text), capacity=4)
    asked = ["aa", "bb", "aa", "cc", "aa", "bb", "too large", "too large", "aa"]
    assert [memo(text) for text in asked] == [text.upper() for text in asked]
    assert calls == ["aa", "bb", "cc", "bb", "too large", "aa"]
