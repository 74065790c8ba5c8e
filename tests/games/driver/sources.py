import os
import random
import secrets
import time
import uuid

print("random", random.random())
print("secrets", secrets.token_hex(8))
print("uuid", uuid.uuid4())
print("hash", hash("dragon"))
print("time", time.time())
print("uptime", time.monotonic())
print("pid", os.getpid())
input()
