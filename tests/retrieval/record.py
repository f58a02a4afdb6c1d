"""Makes the recordings in this folder: LangChain's and LlamaIndex's in-memory retrievers, traced by OpenInference.

    pip install numpy langchain-core llama-index-core opentelemetry-sdk opentelemetry-exporter-otlp-json-file
    pip install openinference-instrumentation-langchain openinference-instrumentation-llama-index
    LANGSMITH_TRACING=false python record.py

The retrievers and the instrumentation are real. The embedding is a bag of words and the model is scripted, so nothing
goes over the network. LlamaIndex records scores, and LangChain does not.
"""

import re
import zlib
from pathlib import Path

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableLambda
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.schema import TextNode
from openinference.instrumentation import TraceConfig, suppress_tracing
from openinference.instrumentation.langchain import LangChainInstrumentor
from openinference.instrumentation.llama_index import LlamaIndexInstrumentor
from opentelemetry.exporter.otlp.json.file import FileSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

QUESTION = "How many days do I have to return a pump?"
PAGES = {
    "returns": "You have 30 days to return a pump or any other part.",
    "restocking": "To return a pump that was fitted, you pay a restocking fee of 15 percent.",
    "warranty": "A pump has a warranty of 24 months.",
    "shipping": "Orders leave our warehouse each weekday.",
}
ANSWER = "You have 30 days to return a pump."
RECORDINGS = {
    "baseline": (PAGES, ANSWER),
    "rerun": (PAGES, ANSWER),
    "page_missing": ({key: PAGES[key] for key in PAGES if key != "returns"}, "A pump is covered for 24 months."),
    "page_edited": (PAGES | {"returns": PAGES["returns"].replace("30", "14")}, ANSWER.replace("30", "14")),
}


class BagOfWords(Embeddings):
    def embed_query(self, text):
        vector = [0.0] * 64
        for word in re.findall(r"[a-z]+", text.lower()):
            vector[zlib.crc32(word.encode()) % 64] += 1
        return vector

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


class LlamaBagOfWords(BaseEmbedding):
    def _get_query_embedding(self, query):
        return BagOfWords().embed_query(query)

    _get_text_embedding = _get_query_embedding

    async def _aget_query_embedding(self, query):
        return self._get_query_embedding(query)


def llama_index(pages, _reply):
    with suppress_tracing():
        nodes = [TextNode(text=text, id_=key) for key, text in pages.items()]
        index = VectorStoreIndex(nodes, embed_model=LlamaBagOfWords())
    index.as_retriever(similarity_top_k=2).retrieve(QUESTION)


def langchain(pages, reply):
    store = InMemoryVectorStore(BagOfWords())
    store.add_documents([Document(text, id=key, metadata={"source": key}) for key, text in pages.items()])

    def ask(question):
        found = store.as_retriever(search_kwargs={"k": 2}).invoke(question)
        context = "\n".join(page.page_content for page in found)
        messages = [("system", f"Answer from these pages alone.\n\n{context}"), ("user", question)]
        return FakeListChatModel(responses=[reply]).invoke(messages).content

    RunnableLambda(ask, name="help-desk").invoke(QUESTION)


for answer, instrumentor in ((langchain, LangChainInstrumentor()), (llama_index, LlamaIndexInstrumentor())):
    for name, (pages, reply) in RECORDINGS.items():
        with (Path(__file__).parent / answer.__name__ / f"{name}.jsonl").open("w") as file:
            provider = TracerProvider(resource=Resource({"service.name": "help-desk"}))
            provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter(stream=file)))
            instrumentor.instrument(tracer_provider=provider, config=TraceConfig(hide_embedding_vectors=True))
            answer(pages, reply)
            instrumentor.uninstrument()
            provider.shutdown()
