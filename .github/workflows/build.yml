# Tests every change, and releases a tag such as v1.2.3.
#
# Variables of the repository:
#   IMAGE        the image's name without a tag. The secrets REGISTRY_USER and REGISTRY_PASSWORD log in to its registry.
#   CHARTS       optionally an oci:// location on that registry for the chart.
name: build

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  unit:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        java: [17, 25]
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: "${{ matrix.java }}", cache: maven}
      - run: ./test unit

  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 17}
      # The runner's own Helm is an older one, and .ci/install keeps whatever it finds.
      - uses: azure/setup-helm@v4
        with: {version: v4.2.0}
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - run: .ci/run
      - name: Pack the logs, which only root can read
        if: failure()
        run: sudo tar -czf lab-logs.tar.gz -C lab/target lab-logs
      - if: failure()
        uses: actions/upload-artifact@v4
        with: {name: lab-logs, path: lab-logs.tar.gz}

  jar:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 25}
      - run: mvn -B -q -Dmaven.test.skip -f product/pom.xml package
      - uses: actions/upload-artifact@v4
        with: {name: jar, path: product/target/unwedge.jar}

  # A runtime's start-up cache is made by running it, so each is built on its own platform.
  platforms:
    needs: jar
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    strategy:
      matrix:
        include:
          - {platform: linux-arm64, runner: ubuntu-24.04-arm, tar: tar}
          - {platform: darwin-arm64, runner: macos-15, tar: gtar}
          - {platform: darwin-amd64, runner: macos-15-intel, tar: gtar}
          - {platform: windows-amd64, runner: windows-2025, tar: tar}
    defaults:
      run: {shell: bash}
    env:
      PLATFORM: ${{ matrix.platform }}
      TAR: ${{ matrix.tar }}
      IMAGE: ${{ vars.IMAGE }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 25}
      - uses: actions/download-artifact@v4
        with: {name: jar, path: target}
      - if: runner.os == 'Linux'
        uses: azure/setup-helm@v4
      - name: Build the archive and the image
        if: runner.os == 'Linux'
        run: |
          ./release --jar target/unwedge.jar ${IMAGE:+--image "$IMAGE"}
          mkdir target/built
          mv target/release/*-arm64.* target/built/
      - name: Build the archive
        if: runner.os != 'Linux'
        run: |
          version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml)
          mkdir target/built
          packaging/runtime "$PWD/target/unwedge.jar" "$version" "$PWD/target/runtime"
          packaging/archive "$PLATFORM" target/runtime "target/built/unwedge-$version-$PLATFORM.tar.gz"
      - name: Diagnose an example with it
        run: |
          tar -xzf target/built/*.tar.gz -C target
          launcher=target/unwedge/unwedge
          [ "$RUNNER_OS" != Windows ] || launcher+=.cmd
          JAVA_HOME=/nonexistent "$launcher" -f examples/kubelet-stall >target/report || [ $? = 1 ]
          grep -F 'kubelet-volume-manager-stalled (confirmed)' target/report
      - uses: actions/upload-artifact@v4
        with: {name: "built-${{ matrix.platform }}", path: target/built}

  release:
    needs: [unit, cluster, platforms]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    env:
      IMAGE: ${{ vars.IMAGE }}
      CHARTS: ${{ vars.CHARTS }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      # Temurin's runtime needs only glibc 2.17, so the archive runs on old nodes too.
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 25}
      - uses: azure/setup-helm@v4
      - uses: actions/download-artifact@v4
        with: {name: jar, path: target}
      - uses: actions/download-artifact@v4
        with: {pattern: built-*, merge-multiple: true, path: target/built}
      - name: Check that the tag is the version
        run: grep -qxF "  <version>${GITHUB_REF_NAME#v}</version>" pom.xml
      - name: Log in to the registry
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: printenv REGISTRY_PASSWORD | docker login "${IMAGE%%/*}" --username "$REGISTRY_USER" --password-stdin
      - name: Build
        run: |
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          ./release --jar target/unwedge.jar --with target/built --image "$IMAGE" \
            --homepage "$home" --downloads "$home/releases/download/$GITHUB_REF_NAME"
      - name: Push one image for both architectures
        run: |
          version=${GITHUB_REF_NAME#v}
          for arch in amd64 arm64; do
            loaded=$(docker load -q -i "target/release/unwedge-$version-image-$arch.tar")
            docker tag "${loaded##* }" "$IMAGE:$version-$arch"
            docker push "$IMAGE:$version-$arch"
          done
          docker buildx imagetools create -t "$IMAGE:$version" "$IMAGE:$version-amd64" "$IMAGE:$version-arm64"
      - name: Push the chart
        if: env.CHARTS != ''
        run: helm push target/release/unwedge-*.tgz "$CHARTS"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes target/release/*
