FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv && python -m venv /opt/onefact
ENV VIRTUAL_ENV=/opt/onefact UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source

# Dependencies first, so that a change to the code does not fetch torch again.
ARG TORCH_BACKEND=cpu
COPY pyproject.toml requirements-dev.txt ./
RUN uv pip install --torch-backend "$TORCH_BACKEND" \
    --constraints requirements-dev.txt --requirements pyproject.toml
COPY . .
RUN uv pip install --no-deps .

FROM python:3.13-slim
RUN useradd --create-home --uid 1000 onefact \
    && install -d -o onefact -g onefact -m 700 /data /cache
COPY --from=build /opt/onefact /opt/onefact
ENV PATH=/opt/onefact/bin:$PATH \
    ONEFACT_HOME=/data \
    ONEFACT_CACHE=/cache \
    HF_HOME=/cache/huggingface \
    PYTHONUNBUFFERED=1
USER onefact
WORKDIR /home/onefact
EXPOSE 7411
CMD ["onefact", "serve", "--host", "0.0.0.0", "--port", "7411"]
