"""Takes Converse exchanges as JSON, and prints them with botocore's URL and signature. It sends nothing."""

import json
import sys

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.loaders import Loader
from botocore.model import ServiceModel
from botocore.serialize import create_serializer
from botocore.validate import validate_parameters

REGION = "eu-west-1"

given = json.loads(sys.argv[1])
service = ServiceModel(Loader().load_service_model("bedrock-runtime", "service-2"))
converse = service.operation_model("Converse")
signer = SigV4Auth(Credentials(*given["account"].values()), service.signing_name, REGION)
stamp = given["time"].replace("-", "").replace(":", "")

for exchange in given["exchanges"]:
    params = {**json.loads(exchange["text"]), "modelId": given["model"]["id"]}
    # This refuses a field that the service does not have, or one of another type.
    written = create_serializer(service.protocol).serialize_to_request(params, converse)
    validate_parameters(exchange["reply"], converse.output_shape)
    url = f"https://bedrock-runtime.{REGION}.amazonaws.com{written['url_path']}"
    body = exchange["text"].encode()
    headers = {**written["headers"], "Content-Length": str(len(body))}
    headers.update({"X-Amz-Date": stamp, "X-Amz-Security-Token": signer.credentials.token})
    request = AWSRequest("POST", url, headers, body)
    request.context["timestamp"] = stamp
    signature = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    exchange.update(url=url, scope=signer.scope(request), signature=signature)

given["stopReasons"] = converse.output_shape.members["stopReason"].enum
print(json.dumps(given))
