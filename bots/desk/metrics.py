"""This replica's Prometheus metrics."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

SECONDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 45, 120, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.questions = self._counter("questions", "Replies written", "platform", "outcome")
        self.declined = self._counter("declined", "Questions turned down", "reason")
        self.posts = self._counter("posts", "Tries to post", "platform", "result")
        self.model_calls = self._counter("model_calls", "Calls to the chat model")
        self.tokens = self._counter("model_tokens", "Tokens sent and received")
        self.votes = self._counter("votes", "Clicks on the two vote buttons", "vote")
        self.handoffs = self._counter("handoffs", "Requests for a human")
        self.answer_seconds = Histogram(
            "citedesk_answer_seconds",
            "Time to write a reply",
            buckets=SECONDS,
            registry=self.registry,
        )
        self.queued = self._gauge("queued_questions", "Questions waiting, on all replicas")
        self.unposted = self._gauge("unposted", "Posts waiting, on all replicas")
        self.connected = self._gauge("connected", "1 while the socket is up", "platform")
        self.ledger_up = self._gauge("ledger_up", "1 while the ledger can be written")
        self.last_sync = self._gauge("last_sync_timestamp_seconds", "The last successful sync")
        self.documents = self._gauge("documents", "Documents in the live index")

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"citedesk_{name}", meaning, labels, registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"citedesk_{name}", meaning, labels, registry=self.registry)
