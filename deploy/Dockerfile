# Build from the repository's root: docker build -f deploy/Dockerfile -t citedesk:0.1.0 .
FROM python:3.11-slim AS build
WORKDIR /source
COPY requirements.txt ./
RUN python -m venv /opt/citedesk && /opt/citedesk/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/citedesk/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home --home-dir /cache citedesk \
    && install -d -o citedesk -g citedesk /data /cache
COPY --from=build /opt/citedesk /opt/citedesk
ENV PATH=/opt/citedesk/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    CITEDESK_DATA_DIR=/data \
    CITEDESK_HEALTH_PORT=8080 \
    XDG_CACHE_HOME=/cache
USER 10001
WORKDIR /data
VOLUME ["/data", "/cache"]
HEALTHCHECK --interval=30s --timeout=5s --start-period=5m \
    CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:%s/healthz' % os.environ['CITEDESK_HEALTH_PORT'], timeout=4)"]
ENTRYPOINT ["citedesk"]
CMD ["serve"]
