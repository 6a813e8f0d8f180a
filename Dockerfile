FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY docs docs
COPY static static
COPY templates templates
RUN pip install --no-cache-dir .

WORKDIR /
USER 65534:65534
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["backpath", "--host", "0.0.0.0", "--port", "8000", "--no-open"]
