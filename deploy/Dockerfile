FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/winprob
RUN /opt/winprob/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.11-slim
COPY --from=build /opt/winprob /opt/winprob
RUN useradd --uid 10001 --create-home winprob
# A service is one event loop: more cores take more replicas.
ENV PATH=/opt/winprob/bin:$PATH OPENBLAS_NUM_THREADS=1
USER 10001
WORKDIR /home/winprob
CMD ["winprob", "--help"]
