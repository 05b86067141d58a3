from openai import AsyncOpenAI
from ragas.llms import llm_factory
from ragas.metrics.collections import Faithfulness


async def faithfulness(prompt, response, contexts, model="gpt-4o-mini"):
    async with AsyncOpenAI() as client:
        metric = Faithfulness(llm=llm_factory(model, client=client))
        result = await metric.ascore(prompt, response, list(contexts))
    return result.value
