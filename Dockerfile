FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
# Tests and lint belong to CI.
RUN --mount=type=cache,target=/root/.m2 \
    ./mvnw --batch-mode --no-transfer-progress -Dquick -Dmaven.test.skip -Dspotless.check.skip package

FROM eclipse-temurin:17-jre AS runtime
# Local mode's PostgreSQL needs its user to have a name.
RUN groupadd --gid 10001 lopper \
 && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /data lopper \
 && install -d -o lopper -g lopper /data
USER 10001:10001
WORKDIR /data
ENV SERVER_ADDRESS=0.0.0.0 LOPPER_DATA_DIR=/data/lopper
EXPOSE 8080
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-XX:+ExitOnOutOfMemoryError", "-jar", "/app/lopper.jar"]

# `docker build --target server` leaves out local mode, so that image cannot run the chart's trial.
FROM runtime AS server
COPY --from=build /source/target/lopper-server.jar /app/lopper.jar

FROM runtime AS full
COPY --from=build /source/target/lopper.jar /app/lopper.jar
