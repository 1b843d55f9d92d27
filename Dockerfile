FROM denoland/deno:2.9.6 AS build
WORKDIR /source
COPY . .
RUN deno task compile

FROM debian:trixie-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 10001 --create-home evalsmith
COPY --from=build /source/dist/evalsmith /usr/local/bin/evalsmith
# A number, so that Kubernetes can check runAsNonRoot.
USER 10001
# The tools read only this folder. Mount the data here.
WORKDIR /data
# Off loopback, the server refuses to start without EVALSMITH_HTTP_TOKEN.
ENV EVALSMITH_TRANSPORT=http EVALSMITH_HTTP_HOST=0.0.0.0
EXPOSE 3333
ENTRYPOINT ["evalsmith"]
CMD ["mcp"]
