FROM python:3.12-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home duppay \
    && install --directory --owner duppay /data

USER duppay
WORKDIR /data
ENV DUPPAY_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["duppay"]
CMD ["serve", "--host", "0.0.0.0"]
