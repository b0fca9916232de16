FROM node:22-bookworm-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN node scripts/build.js

FROM node:22-bookworm-slim
WORKDIR /app
COPY .actor/package.json ./
RUN npm install --omit=dev --ignore-scripts && npm cache clean --force
COPY .actor/*.json .actor/
COPY --from=build /build/.actor/dist dist
# Each DNS look-up blocks a thread, so a few dead name servers would otherwise hold up every check.
ENV NODE_ENV=production UV_THREADPOOL_SIZE=64
USER node
CMD ["node", "dist/main.js"]
