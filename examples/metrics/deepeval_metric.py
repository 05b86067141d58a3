from deepeval.metrics import AnswerRelevancyMetric
from deepeval.test_case import LLMTestCase


def relevancy(prompt, response, model="gpt-4o-mini"):
    metric = AnswerRelevancyMetric(model=model, include_reason=False, async_mode=False)
    return metric.measure(LLMTestCase(input=prompt, actual_output=response), _show_indicator=False)
