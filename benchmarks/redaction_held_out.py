"""Model-written texts from after the rules were frozen. They are for reporting only."""

HELD_OUT = {
    "e-mail": """send the label to «~~~~~~.~~@~~~~~~~.co.za» pls
Cc: «~~~~@~~~~~.org»; «~~~~~@~~~~.net»
«~~~~~ [AT] ~~~~~~ [DOT] de»
«~~~~~## at gmail dot com», all lowercase
my work mail «~_~~~~~~@corp.~~~~~.com» bounces
?user=«~~~~~%40~~~~~.co.uk»
«~~~~~-~~~@~~~~.tech»?
«~~~~~~ at yahoo.com»
메일주소 «~~~~~###@gmail.com»으로 영수증 주세요
«~~~~~## @ naver.com» 입니다
«~~~~~ 골뱅이 한메일 닷넷»
ERROR no such user '«~~~~~@~~~~~.fi»'""",
    "phone": """you can try «^##.^##.####» in the evening
Phone (home): «0113 ### ####»
«+34 6## ## ## ##»
«+39 34# ### ####»
«+41 79 ### ## ##»
«+254 7## ######»
«+64 21 ### ####»
«+852 9### ####»
«+380 67 ### ####»
my contact no «9####-#####»
please update my mobile to «07### ######»
to=«+1^##^######» status=undelivered
"phoneNumber": "«^##^######»"
text me «^## ^##-####»
«1-8##-^##-####» is my direct line
«six one seven, five five five, zero one nine eight»
Ph: «(03) 9### ####»
the driver can ring «08# ### ####» at the gate
«+1(^##)^######»
«0049-30-^#######»
«010-^###-####» 이 번호로 연락 주세요
핸드폰 «010 ^#######»
전번 «010^#######»
사무실 번호는 «031)^##-####»입니다
«공일공-오육칠팔-일이삼사»
«+82 2-^###-####»
«010 -^###- ####»
아버지 연락처 «017-^##-####»""",
    "card": """order 88213 «4##############{L}»
tracking «51## #### #### ###{L}» oops that's my card
transaction «6011###########{L}»
receipt «4###-####-####-###{L}»
«4### #### #### ###{L}» «1/2^» «###»
Card: «55## #### #### ###{L}» Exp: «12/2^» CVC: «###»
expiry «0^/202^», security code «###»
the card is good through «0^/2^»
my cvv number is «###»
"card":{"pan":"«4##############{L}»","exp":"«0^/2^»"}
Amex «34## ###### ####{L}» with 4 digit code «####»
«4###–####–####–###{L}»
the long number is «52#############{L}» and it expires «0^/2^»
cvc=«###»
삼성카드 «53##-####-####-###{L}»이고 유효기간 «0^/2^»이에요
결제번호 «4### #### #### ###{L}»
CVC 번호 «###»
카드번호는 «9###  ####  ####  ####»입니다""",
    "id": """order «1##-^#-^###»
transaction: «6#1-^#-^###»
My SSN is «3##^#^###».
social security «2## ^# ^###»
TIN: «9##-8#-^###»
Passport Number: «¶#######»
the passport is «P########», Filipino
license # «W#######»
national insurance «SN ## ## ## D»
my nhs no is «6#########»
NIE «Y#######X»
personnummer «19{B}-####»
my PAN is «BNZPM####K»
"ssn": "«4##-^#-^###»"
green card number «A#########»
주민등록번호 «{B}-1######» 입니다
«{B}-2######» 조회 부탁드립니다
주민 «{B}1######»
여권번호: «S########»
운전면허증 번호 «2#-##-######-##»
외국인등록증 «{B}-5######»""",
    "account": """IBAN: «NO{KK} #### #### ###»
«SE{KK} #### #### #### #### ####» is where the refund should go
my account number's «^########»
routing number «1########» and account number «^#########»
sort code is «^#####»
Acc No. «^### #### ####»
"iban":"«LU{KK}################»"
국민 «^#####-##-######» 으로 입금했어요
케이뱅크 «100-###-######»
계좌 «^############» 기업은행""",
    "ip": """requests from «3#.1##.^#.^#» are blocked
host «10.1##.^#.1#» unreachable
«2001:4¤¤:¤¤¤¤::¤:¤¤»
접속 IP «22#.1##.^#.^#»""",
    "secret": """user: root pass: «~~~~~~##»
user=ann pass=«§§§§§§§§»
Username: kpatel⏎Pass: «§§§§§§#§»
my login is bob and my password is «~~~~~~~~»
password is «~~~~~#~~»
I tried «Autumn##!» as the password
Temporary password: «§§§§§§#§§§»
the router password is «¶¶¶¶-¶¶¶¶-####»
pw «~~~~~####»
my password used to be «~~~~~~19##»
pin code «######»
my card PIN is «####».
Your one-time code is «######»
it rejects the security code «######» from the email
REDIS_PASSWORD="«§§§§§§§§§§§§»"
apiKey: '«§§§§§§§§§§§#§§§§§§§§§§§§»'
Bearer «§§§§§§§§§§§§#§§§§§§§§§§§§§§§§§»
«github_pat_##§§§§§§§§§§§§§§§§§§§§§§§§§§§»
psql postgresql://«~~~:§§§§§§§»@10.0.0.4/app
secret_key = «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤#»
비밀번호는 «~~~~~~##!»이에요
아이디: minsu 비밀번호: «~~~~~~~»
현관 비밀번호 «####»입니다
인증번호가 «######»인데 틀렸대요
패스워드 «§§§§§§#@» 로 로그인 안됨""",
    "name": """Good afternoon, my name is «Beatrix Holloway».
hello my name is «omar» i have a problem
My name is «Bill» and my bill is too high.
I'm «Ximena Rojas» and I booked for Friday.
Hi! I am «Arjun».
This is «Patricia Gomez», following up.
hi, it's «Niall» from flat 3
«Tom Becker» here.
my name is «Jean-Luc Moreau», spelled with a hyphen
Name: «Abimbola Ogunleye»⏎
Your name: «Sven Åkesson»⏎
Surname: «Fitzgerald»⏎
"customerName": "«Paula Reyes»"
given_name=«Noor»;
Warm regards,⏎«Cordelia Nash»⏎
Thanks!⏎«Mike»⏎
Yours sincerely,⏎«A. P. Rao»⏎
Just call me «Dee».
I booked under the name «Lindqvist».
I go by «Frankie».
My last name is «McDonald».
I am Dr «Helen Cho», a patient of yours.
Passenger name: «SMITH JOHN»⏎
Dear «Victoria», thank you for waiting.
my name is «Li Na».
By the way I'm «Gareth».
제 이름은 «윤도현»입니다
저는 «최수빈»이라고 합니다
안녕하세요 «김하준»이에요
이름 : «박소율»
성함 «전미선»이요
«이도경» 본인입니다
저 «강민재»라고 하는데요
수취인 «남지우»
제 이름은 «하람»이에요
주문자명 «구자현»
«양세찬» 드림
가입자 이름은 «천우희»예요
제 이름이 «석진호»인데 잘못 적혔어요""",
    "birth date": """Date of birth: «0^/0^/19##»
DOB is «March ^, 19##»
my birth date is «19##-0^-1#»
I was born on «1# October 19##».
d.o.b: «^-^-8#»
My birthday's on «August 1#th».
born on «0^.0^.19##» in Hamburg
"dateOfBirth": "«19##-10-1#»"
dob=«19##0^2^»
my son's DOB is «1# Jun 201#»
Birthdate: «Jan. ^, 19##»
my bday is «1#/0^»
생년월일: «19##-0^-1#»
생년월일 «{B}» 이고요
제 생일은 «19##년 ^월 ^일»입니다
«{B}»생입니다
어머니 생년월일은 «5#년 ^월 1#일»이에요
생일 «^/1#»이에요""",
    "address": """My address is «^## Juniper Street, Portland, OR 972##».
please send it to «^# Mill Lane, Oxford OX# 0AB»
«^### E Camelback Rd Ste ^##, Phoenix, AZ 850##»
I live at «^# Orchard Close».
the parcel went to «^## Park Avenue» instead
Delivery address: «Flat ^, ^# Albion Road, London N16 9PH»
moved to «^### riverside drive apt ^» last month
«^## Collins Street, Melbourne VIC 3000»
«^## Yonge St, Toronto, ON M4Y 1Z3»
street_address: «^### Meadowbrook Circle»
«Bahnhofstr. ^#, 80### München»
«^# avenue Victor Hugo, 69### Lyon»
«P.O. Box ^###, Dallas TX 752##»
pick me up at «^## Ocean Blvd»
our house is «^# The Crescent, York»
«서울특별시 종로구 세종대로 1##»
«부산광역시 부산진구 서면로 ^#, ^층»
주소: «경기도 용인시 수지구 풍덕천동 1###»
«울산 남구 삼산로 ^##번길 1#»로 보내주세요
«은평구 불광동 ^##-1# 현대빌라 ^0^호»
«전북 전주시 완산구 홍산로 2##»에 삽니다
«자이아파트 11^동 ^0^호»예요
«(06236) 서울 강남구 역삼로 1##»""",
}

HELD_OUT_HARMLESS = """I am trying to cancel.
I'm Irish and live abroad.
I am So Confused.
I'm Sorry to bother you.
Hi, I'm interested in the blue one.
Hello, this is Important.
This is Google Chrome on a Mac.
It's Saturday tomorrow.
It is Pending since noon.
This is Plan B.
I'm Diamond status.
I am Retired.
my name is incorrect on the invoice
my name isn't showing
Can I use a nickname?
The first name field is greyed out.
Brand name: Acme
Project name: Apollo
{"name": "lookup_invoice"}
hostname=web01
Hi Everyone,
Hey Siri, set a timer
Thanks, Problem solved.
With regards to Shipping, any news?
Call me when it ships.
Who wrote Jane Eyre?
Is Michael Jordan retired?
Summarise the Lewis Carroll chapter.
Grace period is 30 days.
Mark it as read.
We are here, waiting.
From: No Reply
Guest: 2 adults
Dear Hiring Manager,
Morning, Quick question.
저는 개인사업자입니다
저는 간호사예요
저는 보호자인데요
저는 기존 회원입니다
전 상관없어요
저 환불하고 싶어요
제 이름이 두 번 나와요
이름 검색이 안 돼요
이름은 필수인가요
성명란이 비어 있어요
강아지 이름 추천해줘
안녕하세요 반갑습니다
상담원님 계신가요
팀장님 결재가 필요해요
확인중입니다
최저가입니다
안된다고 합니다
오리지널이에요
수령인 정보 수정
안중근 의사는 누구인가요
다음 주 월요일입니다
정품인데 인식이 안 돼요
Darwin was born on 12 February 1809.
Messi was born on 24 June 1987.
Why do you need my date of birth?
It's a birthday present, needed by May 3.
Birthday discounts run until 31/12/2025.
I opened the account on «0^/1#/201#».
The flight is on «1# July 202#».
Statement date: «202#-0^-2^»
Melbourne store opens 01/02/2025
children born in 2020 are eligible
«202#년 ^월 1#일»까지 반품 가능
생일 축하 메시지 써줘
«^월 2^일» 학생회 모임
생년월일 수정하고 싶어요
위생 점검 «202#.0^.2^»
a 64 GB Flash Drive
the 18 Volt Impact Drive kit
a 4 Way Splitter
a 15 min walk from here
Downing Street said no
Which stores are on Bond Street?
it is 3 roads down
she took 3rd place
2 ways to reset
the 8 lane pool
Are 2 dogs allowed in the park?
3 Day Trail Running camp
Title 11 District Court
give me 1 good place to eat
the address lookup is broken
My address has not changed.
Address: same as billing
MAC address is 48 bits
홍대입구역 9번 출구
대전 서구 병원 추천
비행기로 3 시간
쿠폰으로 1000 할인
세트로 2 개 주세요
부산 인구는 330만
올림픽대로 정체
거리 5 km
주소 입력 오류로 2 번 실패
7호선 5번 칸
The link expires in 10 minutes.
Promo valid through «0^/2^».
Warranty expiry «202^-0^-1#»
my card expires soon
the card has «^##» left on it
card arrived on «0^/1#»
What is a CVC?
유효기간 연장 되나요
카드 할부 «^»개월
My password stopped working.
The password is too weak.
my password is saved in the browser
Password hint please
password attempts: 3
Can a password have spaces?
I can't sign in on Windows11
Login returns HTTP500
The password field is empty
The PIN should be 6 digits.
pin it to the top
referral code «¶¶¶¶¶¶»
the exit code is «1##»
postal code «^####»
dialling code 49
Will my bag pass security?
Ski pass: «^##» francs
users: «^##», passed: «^#»
each token is 4 bytes
the secret is patience
비밀번호가 기억이 안 나요
비번 초기화 부탁드려요
인증번호 재전송 3회
보안 등급 «^»
order «^####-^####»
Order no «^##########»
order «¶¶¶-#######»
tracking id «TBA############»
shipment «^#########» is late
transaction «^#########» was reversed
transaction fee «^.##»
invoice «INV-^#####»
PNR «¶¶¶¶¶¶»
ticket «^######»
serial no. «¶¶¶-¶¶¶-####»
item «^##.###.##»
GTIN «0#############»
model «XR-^###»
bus «^##» at «0^:4#»
epoch «16########»
span_id=«¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
build «^.#.####.#»
Android «1#.#»
«£^##,###» mortgage
«^.###.###» visitors
«5#.####, -0.####»
«+^.#» degrees
«^##» x «^##» cm
verses «^-1#»
JIRA-«^###»
arXiv «2#0^.#####»
the account fee is «^#.##»
my account is «^» years old
phone storage «^##» GB
I called at «1#:3#»
the mobile app shows «^###» steps
text size «1#»
my passport has 32 pages
licence renewal costs «^#» pounds
platform number 9
the model number is «^######»
주문번호 «^#########» 취소
등기번호 «^############»
«^#,###»원 이체했는데요
통장에 «^##»만원 있어요
콜센터 «18##-####»
품번 «¶¶¶####»
«202#.0^.1# 1#:3#» 주문
문자 «^»통 왔어요
이삼일 안에 오나요
사이사이 공간
four or five days
ready, one two three
row «^#», seat «^#»
ping @here please
docs at help.example.com
image: nginx@sha256:«¤¤¤¤¤¤¤¤¤¤¤¤»
article «^.^.^»
rgb(«1##», «1##», «1##»)
lap time «^:2#.###»
«^#,###» miles on the clock
job «^#######» finished
listening on :«8###»
GET /orders/«^######» 200
FY«202#» budget
I am in the queue
It's Broken again.
Welcome Bonus missing
Sorry, Mistake.
나는 괜찮아
저는 만족입니다
제 주소를 바꿀래요"""
