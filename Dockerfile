FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
# This Node has SQLite of its own, so the optional libsql is left out.
RUN npm run build && npm prune --omit=dev --omit=optional --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY package.json LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
ENV NODE_ENV=production EQUINIX_MCP_DATA_DIR=/data
RUN install -d -o node -g node -m 700 /data
VOLUME /data
USER node
EXPOSE 8080
ENTRYPOINT ["node", "--", "/app/dist/main.js"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
