# From the project's root: docker build -f deploy/Dockerfile -t newsfold .
FROM python:3.11-slim AS build
RUN python -m venv /opt/newsfold
COPY . /source
RUN /opt/newsfold/bin/pip install --no-cache-dir --constraint /source/requirements.lock /source

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 newsfold
COPY --from=build /opt/newsfold /opt/newsfold
ENV PATH=/opt/newsfold/bin:$PATH HOME=/home/newsfold
USER 10001
WORKDIR /home/newsfold

# Fetches the embedded server and compiles the kernels into ~/.cache. Another kind of processor compiles them again.
RUN newsfold demo > /dev/null

ENV NEWSFOLD_HOST=0.0.0.0 NEWSFOLD_PORT=9400 NEWSFOLD_LOG_FORMAT=json
EXPOSE 9400
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import os, urllib.request as web; web.urlopen(f'http://127.0.0.1:{os.environ[\"NEWSFOLD_PORT\"]}/healthz', timeout=5)"]
ENTRYPOINT ["newsfold"]
CMD ["run"]
