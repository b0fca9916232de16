FROM node:22-bookworm-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /build/package.json ./
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
RUN chmod +x dist/mcp-lookout.cjs && ln -s /app/dist/mcp-lookout.cjs /usr/local/bin/mcp-lookout \
  && install -d -o node -g node /data
# The SQLite file and its secret are made here, and mcp-lookout.yaml is read from here.
WORKDIR /data
VOLUME /data
ENV NODE_ENV=production LOOKOUT_HOST=0.0.0.0 LOOKOUT_PORT=8787
USER 1000:1000
EXPOSE 8787
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.LOOKOUT_PORT + '/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["mcp-lookout"]
CMD ["serve"]
